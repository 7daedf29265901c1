# Builds the ggml back ends in MODULES as shared libraries, and gathers them in OUT.
cmake_minimum_required(VERSION 3.19)
project(backends C CXX)

set(BUILD_SHARED_LIBS ON CACHE BOOL "" FORCE)
set(GGML_BACKEND_DL ON CACHE BOOL "" FORCE)
set(GGML_LLAMAFILE ON CACHE BOOL "" FORCE)
set(GGML_NATIVE OFF CACHE BOOL "" FORCE)
set(GGML_CCACHE OFF CACHE BOOL "" FORCE)
set(CMAKE_SKIP_RPATH ON)
if(MINGW)
  # Players have none of the compiler's own libraries, so each module has a copy that it keeps to itself.
  add_link_options(-static -s LINKER:--exclude-libs,libgcc_eh.a:libpthread.a:libwinpthread.a:libgomp.a)
  # GCC cannot align the stack for AVX on Windows, and yet takes it that it has.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
  # CMake would find OpenMP's import library.
  foreach(language C CXX)
    set(OpenMP_${language}_FLAGS -fopenmp)
    set(OpenMP_${language}_LIB_NAMES gomp)
  endforeach()
  set(OpenMP_gomp_LIBRARY -fopenmp)
endif()
add_subdirectory(${GGML} ggml EXCLUDE_FROM_ALL)

# The modules ask for it by name, which must not be that of another ggml in the process.
set_target_properties(ggml-base PROPERTIES OUTPUT_NAME resonant-ggml)

add_custom_target(gather)
foreach(library ggml-base ${MODULES})
  set_property(TARGET ${library} PROPERTY VERSION)
  set_property(TARGET ${library} PROPERTY SOVERSION)
  add_dependencies(gather ${library})
  add_custom_command(TARGET gather POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${library}> ${OUT}/${library})
endforeach()

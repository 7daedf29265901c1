//! Builds ggml's back ends as modules, which the library embeds.
//!
//! llama-cpp-sys-2's `dynamic-backends` would make llama.cpp itself a shared library. A game would
//! then need an rpath and loose files to start at all, and `cargo install` would not work.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    panic,
    path::{Path, PathBuf},
};

/// The best first. llama.cpp has fourteen, and each takes a minute of one core to build.
const CPU_MODULES: [&str; 4] = [
    "ggml-cpu-icelake",
    "ggml-cpu-alderlake",
    "ggml-cpu-haswell",
    "ggml-cpu-sse42",
];

fn main() {
    println!("cargo::rerun-if-changed=native");
    println!("cargo::rerun-if-env-changed=VULKAN_SDK");
    let (llama, out) = (path("DEP_LLAMA_ROOT"), path("OUT_DIR"));
    let target = variable("TARGET");
    // Apple's machines have Metal, and other processors one instruction set that matters.
    let is_apple = target.contains("apple");
    let has_cpu_modules = target.starts_with("x86_64") && !is_apple;
    let wants_vulkan = cfg!(feature = "vulkan") || env::var_os("VULKAN_SDK").is_some();
    let has_vulkan = wants_vulkan && !is_apple;

    let mut glue = cc::Build::new();
    glue.cpp(true).cpp_link_stdlib(None).std("c++17");
    glue.file("native/glue.cpp").include(llama.join("include"));
    if has_cpu_modules {
        glue.define("CPU_MODULES", None);
    }
    if target.ends_with("msvc") {
        // By default, MSVC takes it that a C function cannot throw.
        glue.flag("/EHs");
    }
    glue.link_lib_modifier("+whole-archive").compile("glue");
    if target.ends_with("windows-gnu") {
        // llama-cpp-sys-2 leaves these out for MinGW. As `dylib`, they come after it.
        for library in ["ggml.a", "ggml-base.a", "libstdc++.a", "libpthread.a"] {
            println!("cargo::rustc-link-lib=dylib:+verbatim={library}");
        }
    }

    let source = source_of(&llama);
    let build = |has_vulkan| build_modules(&source, &out, has_cpu_modules, has_vulkan);
    let modules = match has_vulkan && !cfg!(feature = "vulkan") {
        // An SDK that happens to be there must not stop a build. The cmake crate can only panic.
        true => panic::catch_unwind(|| build(true)).unwrap_or_else(|_| {
            println!(
                "cargo::warning=the SDK in VULKAN_SDK cannot build llama.cpp's Vulkan back end"
            );
            build(false)
        }),
        false => build(has_vulkan),
    };

    // Builds of the same sources can stand in for each other, so a game takes a bundle's.
    let mut sources = DefaultHasher::new();
    let [version, recipe] = [
        source.with_file_name("Cargo.toml"),
        "native/CMakeLists.txt".into(),
    ];
    (read(&version), read(&recipe), &modules).hash(&mut sources);
    let folder = format!("llama-{target}-{:08x}", sources.finish() as u32);
    let embed = |name: &&str| format!("({name:?}, include_bytes!({:?})),", out.join(name));
    let modules = String::from_iter(modules.iter().map(embed));
    let code = format!(
        "const FOLDER: &str = {folder:?};\nstatic MODULES: &[(&str, &[u8])] = &[{modules}];\n"
    );
    fs::write(out.join("modules.rs"), code).expect("OUT_DIR is writable");
}

/// Gives the names of the files that it leaves in `out`.
fn build_modules(source: &Path, out: &Path, has_cpu: bool, has_vulkan: bool) -> Vec<&'static str> {
    let mut modules = Vec::from_iter(has_vulkan.then_some("ggml-vulkan"));
    modules.extend(CPU_MODULES.iter().filter(|_| has_cpu));
    if modules.is_empty() {
        return modules;
    }
    let switch = |is_on| if is_on { "ON" } else { "OFF" };
    let mut build = cmake::Config::new("native");
    if variable("TARGET").ends_with("msvc") {
        // The cmake crate drops them from a release build.
        build.cflag("/O2 /Ob2 /DNDEBUG");
        build.cxxflag("/O2 /Ob2 /DNDEBUG /EHs");
    }
    build
        .define("GGML", slashed(&source.join("ggml")))
        .define("OUT", slashed(out))
        .define("MODULES", modules.join(";"))
        .define("GGML_CPU", switch(has_cpu))
        .define("GGML_CPU_ALL_VARIANTS", switch(has_cpu))
        .define("GGML_VULKAN", switch(has_vulkan))
        .profile("Release")
        .build_target("gather")
        .build();
    modules.insert(0, "ggml-base");
    modules
}

/// Where llama-cpp-sys-2 keeps llama.cpp, which only its CMake cache tells.
fn source_of(llama: &Path) -> PathBuf {
    let cache = read(&llama.join("build/CMakeCache.txt"));
    let mut lines = cache.lines();
    let folder = lines.find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
    folder.expect("CMake records its source folder").into()
}

/// CMake reads a backslash as an escape.
fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_else(|cause| panic!("{}: {cause}", file.display()))
}

fn path(name: &str) -> PathBuf {
    variable(name).into()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|cause| panic!("{name}: {cause}"))
}

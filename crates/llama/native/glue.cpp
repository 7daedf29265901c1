#include <exception>

#include "llama.h"

// A GPU that fails throws, and llama.cpp lets that out through its C interface, where Rust would
// abort. So the work is also waited for here, and not when its logits are read.
extern "C" int32_t resonant_decode(llama_context *context, llama_batch batch,
                                   void (*report)(const char *)) {
  try {
    const int32_t code = llama_decode(context, batch);
    llama_synchronize(context);
    return code;
  } catch (const std::exception &cause) {
    report(cause.what());
    return INT32_MIN;
  }
}

#ifdef CPU_MODULES
// Stands in for llama-cpp-sys-2's own CPU back end, which needs AVX2, so that none of it is linked.
extern "C" ggml_backend_reg_t ggml_backend_cpu_reg() { return nullptr; }
#endif

"""Print C++ that compiles only if our declarations of ONNX Runtime's C API agree with its makers' header."""

import re
from pathlib import Path

OURS = "pipeline/inference/onnxruntime/runtime_api.hpp"
text = (Path(__file__).resolve().parent.parent / OURS).read_text()
names = re.findall(r">\s+(\w+)\{\s*\d+\};", text)
assert 0 < len(names) == len(re.findall(r"^constexpr \w+<", text, re.MULTILINE))

print(f"""#include <onnxruntime_c_api.h>
#include <type_traits>
#include "{OURS}"
namespace ort = framelane::inference::ort;

// We pass enumerations as int.
template <class T> struct Plain {{ using Type = std::conditional_t<std::is_enum_v<T>, int, T>; }};
template <class T> requires std::is_enum_v<T> struct Plain<T*> {{ using Type = int*; }};
template <class Result, class... Parameters>
ort::Function<Result(typename Plain<Parameters>::Type...)> declared(Result (*)(Parameters...));

static_assert(ort::api_version == ORT_API_VERSION && ort::log_only_fatal == ORT_LOGGING_LEVEL_FATAL);
static_assert(ort::no_optimization == ORT_DISABLE_ALL && ort::device_allocator == OrtDeviceAllocator);
static_assert(ort::default_memory == OrtMemTypeDefault);""")
for name in names:
    print(f"static_assert(offsetof(OrtApi, {name}) == ort::{name}.place * sizeof(void*));")
    print(f"static_assert(std::is_same_v<const decltype(declared(OrtApi{{}}.{name})), decltype(ort::{name})>);")

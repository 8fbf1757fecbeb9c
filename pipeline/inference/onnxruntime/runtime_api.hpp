// The part of ONNX Runtime's C API that is used here.
//
// Its wheels have no headers, and building must not need a download. The API is a table of functions that
// only ever grows, so a function's place and type say all. CI checks each against the makers' header.
#pragma once

#include <cstddef>
#include <cstdint>

struct OrtAllocator;
struct OrtCUDAProviderOptionsV2;
struct OrtEnv;
struct OrtMemoryInfo;
struct OrtRunOptions;
struct OrtSession;
struct OrtSessionOptions;
struct OrtStatus;
struct OrtTensorTypeAndShapeInfo;
struct OrtTypeInfo;
struct OrtValue;

namespace framelane::inference::ort {

constexpr uint32_t api_version = 24;

// Values of the API's enumerations, which are passed as `int`.
constexpr int log_only_fatal = 4, no_optimization = 0, device_allocator = 0, default_memory = 0;

struct ApiBase {
    const void* (*get_api)(uint32_t version);
    const char* (*get_version_string)();
};

template <class Signature>
struct Function {
    size_t place;
};

template <class... Parameters>
using Call = Function<OrtStatus*(Parameters...)>;
template <class Object>
using Release = Function<void(Object*)>;
using Text = const char*;
using ShapeInfo = OrtTensorTypeAndShapeInfo;

// NOLINTBEGIN(readability-identifier-naming): these are the makers' names, under which they are documented.
constexpr Function<Text(const OrtStatus*)> GetErrorMessage{2};
constexpr Call<int, Text, OrtEnv**> CreateEnv{3};
constexpr Call<const OrtEnv*> DisableTelemetryEvents{6};
constexpr Call<const OrtEnv*, const void*, size_t, const OrtSessionOptions*, OrtSession**>
    CreateSessionFromArray{8};
constexpr Call<OrtSession*, const OrtRunOptions*, const Text*, const OrtValue* const*, size_t, const Text*,
               size_t, OrtValue**>
    Run{9};
constexpr Call<OrtSessionOptions**> CreateSessionOptions{10};
constexpr Call<OrtSessionOptions*> DisableMemPattern{17};
constexpr Call<OrtSessionOptions*, int> SetSessionGraphOptimizationLevel{23};
constexpr Call<OrtSessionOptions*, int> SetIntraOpNumThreads{24};
constexpr Call<const OrtSession*, size_t*> SessionGetInputCount{30};
constexpr Call<const OrtSession*, size_t*> SessionGetOutputCount{31};
constexpr Call<const OrtSession*, size_t, OrtTypeInfo**> SessionGetInputTypeInfo{33};
constexpr Call<const OrtSession*, size_t, OrtTypeInfo**> SessionGetOutputTypeInfo{34};
constexpr Call<const OrtSession*, size_t, OrtAllocator*, char**> SessionGetInputName{36};
constexpr Call<const OrtSession*, size_t, OrtAllocator*, char**> SessionGetOutputName{37};
constexpr Call<OrtRunOptions**> CreateRunOptions{39};
constexpr Call<const OrtMemoryInfo*, void*, size_t, const int64_t*, size_t, int, OrtValue**>
    CreateTensorWithDataAsOrtValue{49};
constexpr Call<const OrtTypeInfo*, const ShapeInfo**> CastTypeInfoToTensorInfo{55};
constexpr Call<const ShapeInfo*, int*> GetTensorElementType{60};
constexpr Call<const ShapeInfo*, size_t*> GetDimensionsCount{61};
constexpr Call<const ShapeInfo*, int64_t*, size_t> GetDimensions{62};
constexpr Call<const OrtValue*, ShapeInfo**> GetTensorTypeAndShape{65};
constexpr Call<Text, int, int, int, OrtMemoryInfo**> CreateMemoryInfo{68};
constexpr Call<OrtAllocator*, void*> AllocatorFree{76};
constexpr Call<OrtAllocator**> GetAllocatorWithDefaultOptions{78};
constexpr Release<OrtStatus> ReleaseStatus{93};
constexpr Release<OrtMemoryInfo> ReleaseMemoryInfo{94};
constexpr Release<OrtSession> ReleaseSession{95};
constexpr Release<OrtValue> ReleaseValue{96};
constexpr Release<OrtRunOptions> ReleaseRunOptions{97};
constexpr Release<OrtTypeInfo> ReleaseTypeInfo{98};
constexpr Release<ShapeInfo> ReleaseTensorTypeAndShapeInfo{99};
constexpr Release<OrtSessionOptions> ReleaseSessionOptions{100};
constexpr Call<OrtSessionOptions*, Text, Text> AddSessionConfigEntry{130};
constexpr Call<OrtRunOptions*, Text, Text> AddRunConfigEntry{165};
constexpr Call<OrtSessionOptions*, const OrtCUDAProviderOptionsV2*>
    SessionOptionsAppendExecutionProvider_CUDA_V2{204};
constexpr Call<OrtCUDAProviderOptionsV2**> CreateCUDAProviderOptions{205};
constexpr Call<OrtCUDAProviderOptionsV2*, const Text*, const Text*, size_t> UpdateCUDAProviderOptions{206};
constexpr Release<OrtCUDAProviderOptionsV2> ReleaseCUDAProviderOptions{208};
constexpr Call<OrtCUDAProviderOptionsV2*, Text, void*> UpdateCUDAProviderOptionsWithValue{263};
// NOLINTEND(readability-identifier-naming)

}  // namespace framelane::inference::ort

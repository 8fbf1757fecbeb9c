// Loading ONNX Runtime, and calling it. It is loaded once, on first use, and stays.
#pragma once

#include <memory>
#include <string>

#include "pipeline/inference/onnxruntime/runtime_api.hpp"

namespace framelane::inference {

/// The wheels report usage unless the environment forbids it. Loading sees to that, but changing the
/// environment is safe only before other threads start, so a program calls this first.
void forbid_telemetry();

class Runtime {
public:
    /// Throws `Error` that says how to get the library, and tries again at the next call.
    static const Runtime& get();

    const OrtEnv* environment() const { return environment_; }
    /// Loads NVIDIA's libraries that were installed beside it. Its CUDA provider would not find them there.
    void prepare_cuda() const;

    /// Throws `Error` with the runtime's own message.
    template <class... Parameters>
    void call(ort::Call<Parameters...> function, std::type_identity_t<Parameters>... arguments) const {
        check(address_of(function)(arguments...));
    }

    /// Calls a function whose last parameter gets a new object.
    template <class Object, class Create, class... Arguments>
    std::shared_ptr<Object> create(Create function, ort::Release<Object> release,
                                   Arguments... arguments) const {
        Object* object = nullptr;
        call(function, arguments..., &object);
        return owned(object, release);
    }

    template <class Object>
    std::shared_ptr<Object> owned(Object* object, ort::Release<Object> release) const {
        return {object, address_of(release)};
    }

    /// Calls a function that takes an allocator and gives text. No text is empty text.
    template <class Get>
    std::string text_from(Get get) const {
        char* text = nullptr;
        get(allocator_, &text);
        if (text == nullptr) return "";
        std::string copy = text;
        call(ort::AllocatorFree, allocator_, text);
        return copy;
    }

private:
    Runtime();

    template <class Signature>
    Signature* address_of(ort::Function<Signature> function) const {
        return reinterpret_cast<Signature*>(table_[function.place]);
    }
    void check(OrtStatus* status) const;

    std::string library_;
    void* const* table_ = nullptr;
    OrtEnv* environment_ = nullptr;
    OrtAllocator* allocator_ = nullptr;
};

}  // namespace framelane::inference

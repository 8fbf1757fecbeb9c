#include "kernels/embedded.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/libav/host_log.hpp"
#include "python/native/bindings.hpp"

namespace framelane::python {
namespace {

void translate_errors(const std::exception_ptr& thrown, void* /*payload*/) {
    const auto raise = [](const char* name, const Error& error) {
        PyErr_SetObject(nb::module_::import_("framelane._errors").attr(name).ptr(),
                        text_of(error.what()).ptr());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const UsageError& error) {
        raise("UsageError", error);
    } catch (const Error& error) {
        raise("Error", error);
    }
}

}  // namespace
}  // namespace framelane::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
    using namespace framelane;
    using namespace framelane::python;
    is_embedded = true;
    share_log_with_host();
    // A frame in a global variable is no leak.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate_errors);
    module.attr("version") = FRAMELANE_VERSION;
    module.def("set_program", [](const nb::bytes& path) { program_file() = path.c_str(); });
    bind_options(module);
    bind_frames(module);
    bind_reader(module);
    bind_chain(module);
    bind_writer(module);
}

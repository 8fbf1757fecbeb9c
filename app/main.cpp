#include "app/command_line.hpp"
#include "app/interrupts.hpp"
#include "kernels/error.hpp"
#include "pipeline/inference/onnxruntime/runtime.hpp"

namespace framelane::app {
namespace {

void carry_out(const Request& request, Console& console, const std::stop_token& stop) {
    console.set_quiet(request.run.quiet);
    switch (request.command) {
        case Command::answer: return print_data(request.answer);
        case Command::view: return view(request.run, console, stop);
        case Command::process: return process(request.run, console, stop);
        case Command::fetch: return fetch_ahead(request.run, request.to_fetch, console, stop);
        case Command::options: return list_options(request.options_form);
        case Command::stages: return list_stages(request.listing);
        case Command::devices: return list_devices();
        case Command::eval: return evaluate(request.evaluation, console.log());
        case Command::train: return train(request.training, console, stop);
    }
}

}  // namespace
}  // namespace framelane::app

int main(int argc, char** argv) {
    using namespace framelane;
    inference::forbid_telemetry();
    const app::Interrupts interrupts;
    app::Console console;
    const auto fail = [&](const std::string& reason, int status) {
        console.clear_progress();
        console.error(reason);
        return status;
    };
    try {
        app::carry_out(app::parse_command_line({argv + 1, argv + argc}), console, interrupts.token());
    } catch (const Interrupted&) {
        return app::Interrupts::exit_status;
    } catch (const UsageError& error) {
        return fail(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", 1);
    } catch (const std::exception& error) {
        return fail(error.what(), 1);
    }
    return interrupts.token().stop_requested() ? app::Interrupts::exit_status : 0;
}

#include "app/command_line.hpp"
#include "app/interrupts.hpp"
#include "kernels/error.hpp"
#include "pipeline/inference/onnxruntime/runtime.hpp"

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
        if (app::run_command({argv + 1, argv + argc}, console, interrupts.token()) == app::StopMeans::end)
            return 0;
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

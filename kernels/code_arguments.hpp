// What a user's kernel is called with. This text is also compiled with it, so it includes nothing.
#ifndef FRAMELANE_CODE_ARGUMENTS
#define FRAMELANE_CODE_ARGUMENTS

namespace framelane {

struct CodeArguments {
    static constexpr int max_values = 32;
    /// On a GPU each thread takes this many rows, which keeps enough loads under way to fill the memory bus.
    static constexpr int rows_per_thread = 4, threads_across = 64, threads_down = 4;

    /// Colour pixels, or floats. Rows are `stride` of them apart.
    struct Plane {
        void* data;
        int width, height, stride;
    };

    Plane input, source, previous;
    Plane output, measures;
    float time;
    float values[max_values];
};

}  // namespace framelane

#endif

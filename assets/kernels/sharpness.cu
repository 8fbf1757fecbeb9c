// Marks what is in focus, and measures the sharpness.
// Turn the lens until the mean is greatest.
PARAM(peaking, 0.2, 0.02, 1, "Stronger detail is shown in red.")

float measure(int x, int y) {
    Color beside = input(x - 1, y) + input(x + 1, y);
    Color around = beside + input(x, y - 1) + input(x, y + 1);
    float detail = luma(input(x, y) * 4 - around);
    return detail * detail;
}

Color pixel(int x, int y) {
    bool is_sharp = measure(x, y) > peaking * peaking;
    return is_sharp ? Color(1, 0, 0) : input(x, y);
}

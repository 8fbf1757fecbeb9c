PARAM(gain, 1.5, 0, 4, "How much redder.")

Color pixel(int x, int y) {
    Color color = mix(input(x, y), source(x, y), 0.5f);
    color.r *= gain;
    color.b = clamp(previous(x, y).b + time, 0, 1);
    return color;
}

float measure(int x, int y) {
    return max(gain, luma(input(x, y))) * width / height;
}

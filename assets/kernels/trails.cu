// Leaves a fading trail behind whatever moves.
PARAM(length, 0.65, 0, 0.98, "The share that outlasts a frame.")

Color pixel(int x, int y) {
    Color now = input(x, y);
    Color trail = (previous(x, y) - now) * length;
    // Without this, rounding would keep a faint trail for ever.
    float half_level = 0.5f / 255;
    return now + trail - clamp(trail, -half_level, half_level);
}

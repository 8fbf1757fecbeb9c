// Darkens the picture toward its corners.
PARAM(strength, 0.6, 0, 1, "How dark the corners become.")
PARAM(radius, 0.4, 0, 0.99, "Where it begins; a corner is at 1.")

Color pixel(int x, int y) {
    float u = 2.0f * x / width - 1;
    float v = 2.0f * y / height - 1;
    float distance = sqrt((u * u + v * v) / 2);
    float t = clamp((distance - radius) / (1 - radius), 0, 1);
    return input(x, y) * (1 - strength * t * t * (3 - 2 * t));
}

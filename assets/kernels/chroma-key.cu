// Replaces a green or blue screen, and measures its share.
PARAM(hue, 120, 0, 360, "In degrees: 120 is green, 240 blue.")
PARAM(threshold, 0.12, 0, 0.6, "How strong that colour must be.")
PARAM(softness, 0.08, 0.001, 0.3, "How gradual the edge is.")
PARAM(backdrop, 0, 0, 1, "The gray that takes its place.")

// How much further a colour leans toward the hue than aside.
float measure(int x, int y) {
    Color color = input(x, y);
    float red = color.r - (color.g + color.b) / 2;
    float green = (color.g - color.b) * 0.866f;
    float angle = hue * 0.017453f;
    float along = red * cos(angle) + green * sin(angle);
    float aside = fabs(green * cos(angle) - red * sin(angle));
    return clamp((along - aside - threshold) / softness, 0, 1);
}

Color pixel(int x, int y) {
    return mix(input(x, y), Color(backdrop), measure(x, y));
}

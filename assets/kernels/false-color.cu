// Shows the exposure. Red is burnt out and yellow nearly so,
// green is middle gray, and blue is lost in the dark.
PARAM(highlights, 0.97, 0.5, 1, "Anything brighter is burnt out.")
PARAM(shadows, 0.04, 0, 0.3, "Anything darker is lost.")

Color pixel(int x, int y) {
    float level = luma(input(x, y));
    if (level >= highlights) return {1, 0, 0};
    if (level >= highlights - 0.07f) return {1, 0.9, 0};
    if (level <= shadows) return {0.2, 0.2, 1};
    if (fabs(level - 0.42f) < 0.03f) return {0.1, 0.8, 0.2};
    return level;
}

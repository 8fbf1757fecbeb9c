// What glibc declares from 2.42 on, and CUDA's headers declare too.
extern "C" {
double rsqrt(double) noexcept(true);
float rsqrtf(float) noexcept(true);
}

// What a user's kernel has at hand. It is compiled with the kernel, by NVRTC or by the system's compiler.
#ifdef __CUDACC__

// NVRTC has these for floats and for doubles. <cmath> also takes whole numbers, and two different types.
#define FRAMELANE_UNARY(name) \
    template <class T> double name(T a) { return name(double(a)); } \
    namespace std { using ::name; }
#define FRAMELANE_BINARY(name) \
    template <class A, class B> double name(A a, B b) { return name(double(a), double(b)); } \
    namespace std { using ::name; }
FRAMELANE_UNARY(acos) FRAMELANE_UNARY(acosh) FRAMELANE_UNARY(asin) FRAMELANE_UNARY(asinh) FRAMELANE_UNARY(atan)
FRAMELANE_UNARY(atanh) FRAMELANE_UNARY(cbrt) FRAMELANE_UNARY(ceil) FRAMELANE_UNARY(cos) FRAMELANE_UNARY(cosh)
FRAMELANE_UNARY(erf) FRAMELANE_UNARY(erfc) FRAMELANE_UNARY(exp) FRAMELANE_UNARY(exp2) FRAMELANE_UNARY(expm1)
FRAMELANE_UNARY(fabs) FRAMELANE_UNARY(floor) FRAMELANE_UNARY(lgamma) FRAMELANE_UNARY(log) FRAMELANE_UNARY(log10)
FRAMELANE_UNARY(log1p) FRAMELANE_UNARY(log2) FRAMELANE_UNARY(nearbyint) FRAMELANE_UNARY(rint) FRAMELANE_UNARY(round)
FRAMELANE_UNARY(sin) FRAMELANE_UNARY(sinh) FRAMELANE_UNARY(sqrt) FRAMELANE_UNARY(tan) FRAMELANE_UNARY(tanh)
FRAMELANE_UNARY(tgamma) FRAMELANE_UNARY(trunc)
FRAMELANE_BINARY(atan2) FRAMELANE_BINARY(copysign) FRAMELANE_BINARY(fdim) FRAMELANE_BINARY(fmax) FRAMELANE_BINARY(fmin)
FRAMELANE_BINARY(fmod) FRAMELANE_BINARY(hypot) FRAMELANE_BINARY(pow) FRAMELANE_BINARY(remainder)

namespace std {
using ::abs; using ::fma; using ::frexp; using ::isfinite; using ::isinf; using ::isnan; using ::ldexp;
using ::lrint; using ::lround; using ::modf; using ::signbit;
template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
template <class T> T clamp(T value, T low, T high) { return min(max(value, low), high); }
}
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_SQRT2 1.41421356237309504880
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)

#else

#include <math.h>
#include <algorithm>
#define __device__
#define __host__
#define __forceinline__ inline

#endif

namespace framelane {

using uint8_t = unsigned char;
using uint32_t = unsigned;

struct Color {
    float r = 0, g = 0, b = 0;

    Color() = default;
    Color(float gray) : r(gray), g(gray), b(gray) {}
    template <class R, class G, class B>
    Color(R red, G green, B blue) : r(red), g(green), b(blue) {}
};

#define FRAMELANE_OPERATOR(sign) \
    inline Color operator sign(Color a, Color b) { return {a.r sign b.r, a.g sign b.g, a.b sign b.b}; } \
    inline Color& operator sign##=(Color& a, Color b) { return a = a sign b; }
FRAMELANE_OPERATOR(+)
FRAMELANE_OPERATOR(-)
FRAMELANE_OPERATOR(*)
FRAMELANE_OPERATOR(/)

// Unlike those of std, these take numbers of different types together.
template <class A, class B> auto min(A a, B b) -> decltype(+a + +b) { return b < a ? b : a; }
template <class A, class B> auto max(A a, B b) -> decltype(+a + +b) { return a < b ? b : a; }
inline Color min(Color a, Color b) { return {min(a.r, b.r), min(a.g, b.g), min(a.b, b.b)}; }
inline Color max(Color a, Color b) { return {max(a.r, b.r), max(a.g, b.g), max(a.b, b.b)}; }
template <class T, class Low, class High>
T clamp(T value, Low low, High high) { return min(max(value, T(low)), T(high)); }
template <class A, class B>
auto mix(A a, B b, float share) { return a + (b - a) * share; }
inline float luma(Color color) { return 0.299f * color.r + 0.587f * color.g + 0.114f * color.b; }

namespace detail {

template <class To, class From>
To same_bits(From from) {
    To to;
#ifdef __CUDACC__
    memcpy(&to, &from, sizeof(to));
#else
    __builtin_memcpy(&to, &from, sizeof(to));
#endif
    return to;
}

// From here on a float has no fraction, so its low bits are a whole number. That is quicker than converting.
constexpr float whole = 8388608;

inline float from_level(unsigned word) {
    return (same_bits<float>((word & 255) | 0x4b000000) - whole) * (1.0f / 255);
}

// What is no number becomes black.
inline unsigned to_level(float value) {
#ifdef __CUDACC__
    value = __saturatef(value);
#else
    value = value > 0 ? value : 0;
    value = value < 1 ? value : 1;
#endif
    return same_bits<unsigned>(value * 255 + whole) & 255;
}

inline unsigned to_word(Color color) {
    return to_level(color.r) | to_level(color.g) << 8 | to_level(color.b) << 16 | 0xff000000;
}

inline Color read(const CodeArguments::Plane& plane, int x, int y) {
    const unsigned* row = static_cast<const unsigned*>(plane.data) + clamp(y, 0, plane.height - 1) * plane.stride;
#ifdef __CUDACC__
    const unsigned word = __ldg(row + clamp(x, 0, plane.width - 1));
#else
    const unsigned word = row[clamp(x, 0, plane.width - 1)];
#endif
    return {from_level(word), from_level(word >> 8), from_level(word >> 16)};
}

}  // namespace detail

// The user's file is the body of a struct that derives from this one.
struct Surroundings {
    const CodeArguments& framelane_arguments;
    const int width = framelane_arguments.input.width, height = framelane_arguments.input.height;
    const float time = framelane_arguments.time;

    Color input(int x, int y) const { return detail::read(framelane_arguments.input, x, y); }
    Color source(int x, int y) const { return detail::read(framelane_arguments.source, x, y); }
    Color previous(int x, int y) const { return detail::read(framelane_arguments.previous, x, y); }
};

}  // namespace framelane

#define PARAM(name, ...) const float name = framelane_arguments.values[framelane_index_of_##name];

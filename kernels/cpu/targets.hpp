// The instruction sets that the CPU kernels are compiled for. Include before any Highway header.
#pragma once

// Each target is another compilation. Those newer than AVX-512 add nothing that is used here, and SVE's
// vectors cannot be kept in arrays.
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#pragma once

// Chooses Highway's targets, so it comes before any of Highway's headers.

// The scalar target cannot view a vector as lanes of another width, so x86 starts at SSSE3.
#define HWY_WANT_SSSE3 1
// SSE4 gains too little for its compile time, and scalable vectors cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

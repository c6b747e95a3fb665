/* What lets one source serve the host compiler, nvcc and NVRTC. */
#pragma once

#ifdef __CUDACC_RTC__
typedef unsigned char uint8_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
#else
#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#endif

/* Forced, because callers pass constants that are meant to fold away. */
#ifdef __CUDACC__
#define INLINE static __host__ __device__ __forceinline__
#elif defined(__SANITIZE_ADDRESS__)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

/* For the GPU alone. */
#ifdef __CUDACC__
#define DEVICE static __device__ __forceinline__
#define METHOD __device__ __forceinline__
#define CALLED static __device__ __noinline__
#endif

/* For both back ends' kernels, but not for the host's part of a CUDA file. */
#ifdef __CUDACC__
#define LANE_WORK DEVICE
#define KERNEL_TABLE static __constant__
#else
#define LANE_WORK INLINE
#define KERNEL_TABLE static const
#endif

#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#else
#define UNROLL
#define ROLLED
#endif

/* For a loop of up to 16 steps whose arrays must stay in registers on the CPU too. */
#if defined(__CUDACC__) || defined(__SANITIZE_ADDRESS__)
#define UNROLL_ANYWHERE UNROLL
#else
#define UNROLL_ANYWHERE _Pragma("GCC unroll 16")
#endif

INLINE uint32_t min_u32(uint32_t a, uint32_t b) {
#ifdef __CUDACC_RTC__
    return min(a, b);
#else
    return a < b ? a : b;
#endif
}

INLINE uint32_t mul_high_u32(uint32_t a, uint32_t b) {
#ifdef __CUDACC_RTC__ /* which is slow to see that a 64-bit product is not needed */
    return __umulhi(a, b);
#else
    return (uint32_t)((uint64_t)a * b >> 32);
#endif
}

INLINE uint64_t min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }

INLINE uint64_t max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }

INLINE uint64_t divide_up(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

INLINE uint64_t round_up(uint64_t a, uint64_t unit) { return divide_up(a, unit) * unit; }

/* 2^bits, for bits below 64. */
INLINE uint64_t power_of_two(unsigned bits) { return (uint64_t)1 << bits; }

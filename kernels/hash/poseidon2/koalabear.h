/* The parameters of Plonky3's default_koalabear_poseidon2_16. Included by parameters.h. */
#pragma once

enum { WIDTH = 16, SBOX_DEGREE = 3, PARTIAL_ROUNDS = 20 };

KERNEL_TABLE fp full_round_constants[FULL_ROUNDS][WIDTH] = {
    {K(0x7ee56a48), K(0x11367045), K(0x12e41941), K(0x7ebbc12b), K(0x1970b7d5), K(0x662b60e8), K(0x3e4990c6),
     K(0x679f91f5), K(0x350813bb), K(0x00874ad4), K(0x28a0081a), K(0x18fa5872), K(0x5f25b071), K(0x5e5d5998),
     K(0x5e6fd3e7), K(0x5b2e2660)},
    {K(0x6f1837bf), K(0x3fe6182b), K(0x1edd7ac5), K(0x57470d00), K(0x43d486d5), K(0x1982c70f), K(0x0ea53af9),
     K(0x61d6165b), K(0x51639c00), K(0x2dec352c), K(0x2950e531), K(0x2d2cb947), K(0x08256cef), K(0x1a0109f6),
     K(0x1f51faf3), K(0x5cef1c62)},
    {K(0x3d65e50e), K(0x33d91626), K(0x133d5a1e), K(0x0ff49b0d), K(0x38900cd1), K(0x2c22cc3f), K(0x28852bb2),
     K(0x06c65a02), K(0x7b2cf7bc), K(0x68016e1a), K(0x15e16bc0), K(0x5248149a), K(0x6dd212a0), K(0x18d6830a),
     K(0x5001be82), K(0x64dac34e)},
    {K(0x5902b287), K(0x426583a0), K(0x0c921632), K(0x3fe028a5), K(0x245f8e49), K(0x43bb297e), K(0x7873dbd9),
     K(0x3cc987df), K(0x286bb4ce), K(0x640a8dcd), K(0x512a8e36), K(0x03a4cf55), K(0x481837a2), K(0x03d6da84),
     K(0x73726ac7), K(0x760e7fdf)},
    {K(0x43e7dc24), K(0x259a5d61), K(0x27e85a3b), K(0x1b9133fa), K(0x343e5628), K(0x485cd4c2), K(0x16e269f5),
     K(0x165b60c6), K(0x25f683d9), K(0x124f81f9), K(0x174331f9), K(0x77344dc5), K(0x5a821dba), K(0x5fc4177f),
     K(0x54153bf5), K(0x5e3f1194)},
    {K(0x3bdbf191), K(0x088c84a3), K(0x68256c9b), K(0x3c90bbc6), K(0x6846166a), K(0x03f4238d), K(0x463335fb),
     K(0x5e3d3551), K(0x6e59ae6f), K(0x32d06cc0), K(0x596293f3), K(0x6c87edb2), K(0x08fc60b5), K(0x34bcca80),
     K(0x24f007f3), K(0x62731c6f)},
    {K(0x1e1db6c6), K(0x0ca409bb), K(0x585c1e78), K(0x56e94edc), K(0x16d22734), K(0x18e11467), K(0x7b2c3730),
     K(0x770075e4), K(0x35d1b18c), K(0x22be3db5), K(0x4fb1fbb7), K(0x477cb3ed), K(0x7d5311c6), K(0x5b62ae7d),
     K(0x559c5fa8), K(0x77f15048)},
    {K(0x3211570b), K(0x490fef6a), K(0x77ec311f), K(0x2247171b), K(0x4e0ac711), K(0x2edf69c9), K(0x3b5a8850),
     K(0x65809421), K(0x5619b4aa), K(0x362019a7), K(0x6bf9d4ed), K(0x5b413dff), K(0x617e181e), K(0x5e7ab57b),
     K(0x33ad7833), K(0x3466c7ca)},
};

KERNEL_TABLE fp partial_round_constants[PARTIAL_ROUNDS] = {
    K(0x54dfeb5d), K(0x7d40afd6), K(0x722cb316), K(0x106a4573), K(0x45a7ccdb), K(0x44061375), K(0x154077a5),
    K(0x45744faa), K(0x4eb5e5ee), K(0x3794e83f), K(0x47c7093c), K(0x5694903c), K(0x69cb6299), K(0x373df84c),
    K(0x46a0df58), K(0x46b8758a), K(0x3241ebcb), K(0x0b09d233), K(0x1af42357), K(0x1e66cec2)};

static const fp internal_diagonal[WIDTH] = {K(0x7effffff), K(0x00000001), K(0x00000002), K(0x3f800001),
                                            K(0x00000003), K(0x00000004), K(0x3f800000), K(0x7efffffe),
                                            K(0x7efffffd), K(0x7e810001), K(0x6f200001), K(0x7effff82),
                                            K(0x007f0000), K(0x0fe00000), K(0x07f00000), K(0x0000007f)};

/* The same, each as a numerator and the bits of its denominator. */
#define DIAGONAL_FRACTIONS                                                                                   \
    {                                                                                                        \
        {-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {4, 0}, {-1, 1}, {-3, 0}, {-4, 0}, {1, 8}, {1, 3}, {1, 24}, \
            {-1, 8}, {-1, 3}, {-1, 4}, {                                                                     \
            -1, 24                                                                                           \
        }                                                                                                    \
    }

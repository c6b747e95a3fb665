/* The parameters of Plonky3's default_babybear_poseidon2_16. Included by parameters.h. */
#pragma once

enum { WIDTH = 16, SBOX_DEGREE = 7, PARTIAL_ROUNDS = 13 };

KERNEL_TABLE fp full_round_constants[FULL_ROUNDS][WIDTH] = {
    {K(0x69cbb6af), K(0x46ad93f9), K(0x60a00f4e), K(0x6b1297cd), K(0x23189afe), K(0x732e7bef), K(0x72c246de),
     K(0x2c941900), K(0x0557eede), K(0x1580496f), K(0x3a3ea77b), K(0x54f3f271), K(0x0f49b029), K(0x47872fe1),
     K(0x221e2e36), K(0x1ab7202e)},
    {K(0x487779a6), K(0x3851c9d8), K(0x38dc17c0), K(0x209f8849), K(0x268dcee8), K(0x350c48da), K(0x5b9ad32e),
     K(0x0523272b), K(0x3f89055b), K(0x01e894b2), K(0x13ddedde), K(0x1b2ef334), K(0x7507d8b4), K(0x6ceeb94e),
     K(0x52eb6ba2), K(0x50642905)},
    {K(0x05453f3f), K(0x06349efc), K(0x6922787c), K(0x04bfff9c), K(0x768c714a), K(0x3e9ff21a), K(0x15737c9c),
     K(0x2229c807), K(0x0d47f88c), K(0x097e0ecc), K(0x27eadba0), K(0x2d7d29e4), K(0x3502aaa0), K(0x0f475fd7),
     K(0x29fbda49), K(0x018afffd)},
    {K(0x0315b618), K(0x6d4497d1), K(0x1b171d9e), K(0x52861abd), K(0x2e5d0501), K(0x3ec8646c), K(0x6e5f250a),
     K(0x148ae8e6), K(0x17f5fa4a), K(0x3e66d284), K(0x0051aa3b), K(0x483f7913), K(0x2cfe5f15), K(0x023427ca),
     K(0x2cc78315), K(0x1e36ea47)},
    {K(0x7290a80d), K(0x6f7e5329), K(0x598ec8a8), K(0x76a859a0), K(0x6559e868), K(0x657b83af), K(0x13271d3f),
     K(0x1f876063), K(0x0aeeae37), K(0x706e9ca6), K(0x46400cee), K(0x72a05c26), K(0x2c589c9e), K(0x20bd37a7),
     K(0x6a2d3d10), K(0x20523767)},
    {K(0x5b8fe9c4), K(0x2aa501d6), K(0x1e01ac3e), K(0x1448bc54), K(0x5ce5ad1c), K(0x4918a14d), K(0x2c46a83f),
     K(0x4fcf6876), K(0x61d8d5c8), K(0x6ddf4ff9), K(0x11fda4d3), K(0x02933a8f), K(0x170eaf81), K(0x5a9c314f),
     K(0x49a12590), K(0x35ec52a1)},
    {K(0x58eb1611), K(0x5e481e65), K(0x367125c9), K(0x0eba33ba), K(0x1fc28ded), K(0x066399ad), K(0x0cbec0ea),
     K(0x75fd1af0), K(0x50f5bf4e), K(0x643d5f41), K(0x6f4fe718), K(0x5b3cbbde), K(0x1e3afb3e), K(0x296fb027),
     K(0x45e1547b), K(0x4a8db2ab)},
    {K(0x59986d19), K(0x30bcdfa3), K(0x1db63932), K(0x1d7c2824), K(0x53b33681), K(0x0673b747), K(0x038a98a3),
     K(0x2c5bce60), K(0x351979cd), K(0x5008fb73), K(0x547bca78), K(0x711af481), K(0x3f93bf64), K(0x644d987b),
     K(0x3c8bcd87), K(0x608758b8)},
};

KERNEL_TABLE fp partial_round_constants[PARTIAL_ROUNDS] = {
    K(0x5a8053c0), K(0x693be639), K(0x3858867d), K(0x19334f6b), K(0x128f0fd8), K(0x4e2b1ccb), K(0x61210ce0),
    K(0x3c318939), K(0x0b5b2f22), K(0x2edb11d5), K(0x213effdf), K(0x0cac4606), K(0x241af16d)};

static const fp internal_diagonal[WIDTH] = {K(0x77ffffff), K(0x00000001), K(0x00000002), K(0x3c000001),
                                            K(0x00000003), K(0x00000004), K(0x3c000000), K(0x77fffffe),
                                            K(0x77fffffd), K(0x77880001), K(0x5a000001), K(0x69000001),
                                            K(0x77fffff2), K(0x00780000), K(0x07800000), K(0x0000000f)};

/* The same, each as a numerator and the bits of its denominator. */
#define DIAGONAL_FRACTIONS                                                                                   \
    {                                                                                                        \
        {-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {4, 0}, {-1, 1}, {-3, 0}, {-4, 0}, {1, 8}, {1, 2}, {1, 3},  \
            {1, 27}, {-1, 8}, {-1, 4}, {                                                                     \
            -1, 27                                                                                           \
        }                                                                                                    \
    }

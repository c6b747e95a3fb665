/* The parameters of Plonky3's default_goldilocks_poseidon2_8. Included by parameters.h. */
#pragma once

enum { WIDTH = 8, SBOX_DEGREE = 7, PARTIAL_ROUNDS = 22 };

KERNEL_TABLE fp full_round_constants[FULL_ROUNDS][WIDTH] = {
    {K(0xdd5743e7f2a5a5d9), K(0xcb3a864e58ada44b), K(0xffa2449ed32f8cdc), K(0x42025f65d6bd13ee),
     K(0x7889175e25506323), K(0x34b98bb03d24b737), K(0xbdcc535ecc4faa2a), K(0x5b20ad869fc0d033)},
    {K(0xf1dda5b9259dfcb4), K(0x27515210be112d59), K(0x4227d1718c766c3f), K(0x26d333161a5bd794),
     K(0x49b938957bf4b026), K(0x4a56b5938b213669), K(0x1120426b48c8353d), K(0x6b323c3f10a56cad)},
    {K(0xce57d6245ddca6b2), K(0xb1fc8d402bba1eb1), K(0xb5c5096ca959bd04), K(0x6db55cd306d31f7f),
     K(0xc49d293a81cb9641), K(0x1ce55a4fe979719f), K(0xa92e60a9d178a4d1), K(0x002cc64973bcfd8c)},
    {K(0xcea721cce82fb11b), K(0xe5b55eb8098ece81), K(0x4e30525c6f1ddd66), K(0x43c6702827070987),
     K(0xaca68430a7b5762a), K(0x3674238634df9c93), K(0x88cee1c825e33433), K(0xde99ae8d74b57176)},
    {K(0x014ef1197d341346), K(0x9725e20825d07394), K(0xfdb25aef2c5bae3b), K(0xbe5402dc598c971e),
     K(0x93a5711f04cdca3d), K(0xc45a9a5b2f8fb97b), K(0xfe8946a924933545), K(0x2af997a27369091c)},
    {K(0xaa62c88e0b294011), K(0x058eb9d810ce9f74), K(0xb3cb23eced349ae4), K(0xa3648177a77b4a84),
     K(0x43153d905992d95d), K(0xf4e2a97cda44aa4b), K(0x5baa2702b908682f), K(0x082923bdf4f750d1)},
    {K(0x98ae09a325893803), K(0xf8a6475077968838), K(0xceb0735bf00b2c5f), K(0x0a1a5d953888e072),
     K(0x2fcb190489f94475), K(0xb5be06270dec69fc), K(0x739cb934b09acf8b), K(0x537750b75ec7f25b)},
    {K(0xe9dd318bae1f3961), K(0xf7462137299efe1a), K(0xb1f6b8eee9adb940), K(0xbdebcc8a809dfe6b),
     K(0x40fc1f791b178113), K(0x3ac1c3362d014864), K(0x9a016184bdb8aeba), K(0x95f2394459fbc25e)},
};

KERNEL_TABLE fp partial_round_constants[PARTIAL_ROUNDS] = {
    K(0x488897d85ff51f56), K(0x1140737ccb162218), K(0xa7eeb9215866ed35), K(0x9bd2976fee49fcc9),
    K(0xc0c8f0de580a3fcc), K(0x4fb2dae6ee8fc793), K(0x343a89f35f37395b), K(0x223b525a77ca72c8),
    K(0x56ccb62574aaa918), K(0xc4d507d8027af9ed), K(0xa080673cf0b7e95c), K(0xf0184884eb70dcf8),
    K(0x044f10b0cb3d5c69), K(0xe9e3f7993938f186), K(0x1b761c80e772f459), K(0x606cec607a1b5fac),
    K(0x14a0c2e1d45f03cd), K(0x4eace8855398574f), K(0xf905ca7103eff3e6), K(0xf8c8f8d20862c059),
    K(0xb524fe8bdd678e5a), K(0xfbb7865901a1ec41)};

static const fp internal_diagonal[WIDTH] = {
    K(0xfffffffeffffffff), K(0x0000000000000001), K(0x0000000000000002), K(0x7fffffff80000001),
    K(0x0000000000000003), K(0x7fffffff80000000), K(0xfffffffefffffffe), K(0xfffffffefffffffd)};

/* The same, each as a numerator and the bits of its denominator. */
#define DIAGONAL_FRACTIONS                                                                                   \
    {                                                                                                        \
        {-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {-1, 1}, {-3, 0}, { -4, 0 }                                 \
    }

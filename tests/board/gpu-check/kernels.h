/* The check's kernels, as PTX, which the driver compiles for any GPU from Maxwell on. */
#ifndef KERNELS_H
#define KERNELS_H

/* Spins on the GPU's timer for `nanoseconds`, and stores how long that took by the same timer. */
#define SPIN(name)                                                                 \
    ".visible .entry " name "(.param .u64 result, .param .u64 nanoseconds)\n"      \
    "{\n"                                                                          \
    "    .reg .pred %more;\n"                                                      \
    "    .reg .u64 %start, %now, %taken, %wanted, %address;\n"                     \
    "    mov.u64 %start, %globaltimer;\n"                                          \
    "    ld.param.u64 %wanted, [nanoseconds];\n"                                   \
    "again:\n"                                                                     \
    "    mov.u64 %now, %globaltimer;\n"                                            \
    "    sub.u64 %taken, %now, %start;\n"                                          \
    "    setp.lt.u64 %more, %taken, %wanted;\n"                                    \
    "    @%more bra again;\n"                                                      \
    "    ld.param.u64 %address, [result];\n"                                       \
    "    cvta.to.global.u64 %address, %address;\n"                                 \
    "    st.global.u64 [%address], %taken;\n"                                      \
    "    ret;\n"                                                                   \
    "}\n"

/* Each name makes a row. The gate keeps a stream busy while the work behind it is queued. */
enum kernel { GATE, SPIN_A, SPIN_B, SPIN_C, SPIN_D, EMPTY, KERNELS };
#define KERNEL_NAMES {"gate", "spin_a", "spin_b", "spin_c", "spin_d", "empty"}

#define PTX                                                                        \
    ".version 6.0\n.target sm_50\n.address_size 64\n"                              \
    SPIN("gate") SPIN("spin_a") SPIN("spin_b") SPIN("spin_c") SPIN("spin_d")       \
    ".visible .entry empty()\n{\n    ret;\n}\n"

#endif

//! The most cycles of each instruction at zero wait states, by Arm's Cortex-M4 Technical Reference Manual (100166):
//! its summaries of the instruction set and of the FPU's, and its notes on loads and stores.

/// Refilling the pipeline takes 1 to 3.
const REFILL: u32 = 3;
/// The manual gives a barrier no maximum. Without wait states it has one buffered store to wait for.
const BARRIER: u32 = 4;

/// Also with an `s` for the flags.
const SINGLE: &str = "adc add addw adr and asr b bfc bfi bic bkpt bl blx bx cbnz cbz clrex clz cmn cmp eor lsl lsr mla mls \
    mov movt movw mul mvn neg nop orn orr pkhbt pkhtb qadd qsub rbit rev rev16 revsh ror rrx rsb sbc sbfx smlabb smlal \
    smmul smulbb smull ssat sub subw sxtab sxtah sxtb sxth teq tst uadd8 ubfx udf umaal umlal umull uqadd16 uqadd8 \
    uqsub16 uqsub8 usat uxtab uxtah uxtb uxtb16 uxth vabs vadd vcmp vcmpe vcvt vmrs vmul vneg vsub";

/// `name` has no condition and no width, and `words` are those of its list of registers.
pub fn cycles(name: &str, operands: &str, words: u32, branches: bool) -> Option<u32> {
    // Any other base may be unaligned, which makes up to three accesses of one.
    let is_aligned = operands.contains("[sp") || operands.contains("[pc");
    let unaligned = |more: u32| if is_aligned { 0 } else { more };
    let is_single = |it: &str| it == name || name.strip_suffix('s') == Some(it);
    let own = match name {
        "ldr" | "str" => 2 + unaligned(2),
        "ldrh" | "ldrsh" | "strh" => 2 + unaligned(1),
        "ldrb" | "ldrsb" | "strb" | "tbb" | "tbh" | "vmov" => 2,
        "ldrex" | "ldrexb" | "ldrexh" | "strex" | "strexb" | "strexh" => 2,
        "ldrd" | "strd" | "vldr" | "vstr" => 3,
        "push" | "pop" | "ldmia" | "ldmdb" | "stmia" | "stmdb" | "vpush" | "vpop" => 1 + words,
        "sdiv" | "udiv" => 12,
        "vdiv" | "vsqrt" => 14,
        "dmb" | "dsb" | "isb" => 1 + BARRIER,
        _ if name.starts_with("it") || SINGLE.split_whitespace().any(is_single) => 1,
        _ => return None,
    };
    Some(if branches { own + REFILL } else { own })
}

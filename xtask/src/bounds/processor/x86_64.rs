//! x86-64, in Intel's syntax.

use super::{Destination, Effect, Flow, Instruction, Line, ReadSlot, Register, address, number};

const NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
pub const ARGUMENTS: [Register; 3] = [7, 6, 2];
const COUNT: Register = 1;
/// These change some of the first four registers, `rsi` or `rdi` without naming them.
const IMPLICIT: &str = "cbw cdq cdqe cmps cmpxchg cmpxchg16b cmpxchg8b cpuid cqo cwd cwde div idiv imul lahf lods \
    movs mul rdtsc rdtscp scas stos syscall xgetbv";

fn register(name: &str) -> Option<Register> {
    let numbered = || name.strip_prefix('r')?.trim_end_matches(['d', 'w', 'b']).parse().ok();
    let is_part = |it: &&str| {
        name.strip_prefix(['r', 'e']).unwrap_or(name).trim_end_matches('l') == *it
            || (it.ends_with('x') && name.strip_suffix(['l', 'h']) == Some(&it[..1]))
    };
    NAMES.iter().position(is_part).or_else(numbered)
}

/// One of which a move sets all bits.
fn whole(name: &str) -> Option<Register> {
    register(name).filter(|_| name.starts_with(['r', 'e']) && !name.ends_with(['w', 'b']))
}

pub fn decode(line: Line<'_>, read_slot: ReadSlot<'_>) -> Instruction {
    if matches!(line.mnemonic, "notrack" | "bnd" | "lock" | "addr32" | "data16" | "cs")
        || line.mnemonic.starts_with("rep")
    {
        let rest = Line { comment: line.comment, ..Line::of(line.operands, "#") };
        let repeats = (line.mnemonic.starts_with("rep") && rest.mnemonic != "ret").then_some(COUNT);
        return Instruction { repeats, ..decode(rest, read_slot) };
    }
    let operands = line.operands();
    // That of an operand which is relative to the instruction.
    let absolute = u64::from_str_radix(line.comment.split(' ').next().unwrap_or_default(), 16).ok();
    let slot = || read_slot(absolute?);
    let destination = || match (register(line.operands), slot()) {
        (Some(it), _) => Destination::Register(it),
        (_, Some(function)) => Destination::Address(function),
        _ => address(line.operands),
    };
    let flow = match line.mnemonic {
        "call" => Flow::Call(destination()),
        "ret" => Flow::Return,
        "ud2" | "int3" | "hlt" => Flow::Trap,
        jump if jump.starts_with('j') || jump.starts_with("loop") => Flow::Jump(destination()),
        _ => Flow::Next,
    };
    let first = operands.first().copied().unwrap_or_default();
    let effect = match (line.mnemonic, whole(first), operands.get(1).copied()) {
        ("mov", Some(to), Some(from)) if let Some(value) = number(from) => {
            Effect::Set(to, value.cast_unsigned())
        }
        ("mov", Some(to), Some(_)) if let Some(function) = slot() => Effect::Set(to, function),
        ("lea", Some(to), _) if let Some(value) = absolute => Effect::Set(to, value),
        ("mov", Some(to), Some(from)) if let Some(from) = whole(from) => Effect::Copy { to, from },
        ("call" | "jmp" | "cmp" | "test" | "push", ..) => Effect::Change(0),
        ("imul", _, Some(_)) => Effect::Change(line.registers(register)),
        ("cpuid", ..) => Effect::Change(0x0F),
        (it, ..) if IMPLICIT.split_whitespace().any(|name| name == it) => {
            Effect::Change(line.registers(register) | 0b1100_0111)
        }
        ("xchg" | "xadd" | "mulx", ..) => Effect::Change(line.registers(register)),
        _ => Effect::Change(register(first).map_or(0, |it| 1 << it)),
    };
    let stack = match (line.mnemonic, &operands[..]) {
        ("push", _) => Some(8),
        ("pop", _) => Some(-8),
        ("sub", ["rsp", bytes]) => number(bytes),
        ("add", ["rsp", bytes]) => number(bytes).map(|it| -it),
        ("and", ["rsp", mask]) => number(mask).map(|it| -it),
        ("lea", ["rsp", to]) if let Some(bytes) = to.strip_prefix("[rsp+") => {
            number(bytes).map(|it| -it)
        }
        ("lea", ["rsp", to]) if let Some(bytes) = to.strip_prefix("[rsp-") => number(bytes),
        // The frame pointer gives back what an earlier instruction took.
        ("lea" | "mov", ["rsp", to]) if to.contains("rbp") => Some(0),
        ("cmp", _) => Some(0),
        (_, ["rsp", ..]) | ("enter", _) => None,
        _ => Some(0),
    };
    let is_conditional = matches!(flow, Flow::Jump(_)) && line.mnemonic != "jmp";
    Instruction { flow, is_conditional, effect, stack, ..Instruction::PLAIN }
}

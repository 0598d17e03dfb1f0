//! A64.

use super::{Destination, Effect, Flow, Instruction, Line, Register};
use super::{address, number, written_back};

fn register(name: &str) -> Option<Register> {
    name.strip_prefix(['x', 'w'])?.parse().ok()
}

pub fn decode(line: Line<'_>) -> Instruction {
    let (name, operands) = (line.mnemonic, line.operands());
    let is_conditional = name.starts_with("b.") || matches!(name, "cbz" | "cbnz" | "tbz" | "tbnz");
    let last = operands.last().copied().unwrap_or_default();
    let through = || register(operands[0]).map_or(Destination::Unknown, Destination::Register);
    let flow = match name {
        "bl" => Flow::Call(address(last)),
        "brk" | "udf" => Flow::Trap,
        _ if is_conditional || name == "b" => Flow::Jump(address(last)),
        _ if name.starts_with("blr") => Flow::Call(through()),
        _ if name.starts_with("br") => Flow::Jump(through()),
        _ if name.starts_with("ret") => Flow::Return,
        _ => Flow::Next,
    };
    let is_store_conditional = name.starts_with("stx") || name.starts_with("stlx");
    let only_reads = flow != Flow::Next || matches!(name, "cmp" | "tst");
    let effect = match (name, register(operands[0])) {
        ("mov", Some(to)) if let Some(value) = number(last) => {
            Effect::Set(to, value.cast_unsigned())
        }
        ("movk", Some(to))
            if let [whole, upper, "lsl #16"] = operands[..]
                && whole.starts_with('w')
                && let Some(upper) = number(upper) =>
        {
            Effect::SetUpper(to, upper.cast_unsigned())
        }
        ("mov", Some(to)) if let Some(from) = register(last) => Effect::Copy { to, from },
        _ if only_reads => Effect::Change(0),
        _ => Effect::Change(line.registers(register)),
    };
    let bytes = |amount: &str, shift: &[&str]| {
        Some(number(amount)? << if shift.is_empty() { 0 } else { 12 })
    };
    let stack = match (name, &operands[..]) {
        ("sub", ["sp", "sp", amount, shift @ ..]) => bytes(amount, shift),
        ("add", ["sp", "sp", amount, shift @ ..]) => bytes(amount, shift).map(|it| -it),
        // A frame that is aligned further is taken in `x9` first.
        ("sub", ["x9", "sp", amount, shift @ ..]) => bytes(amount, shift),
        ("and", ["sp", "x9", mask]) => number(mask).map(|it| -it),
        // The frame pointer gives back what an earlier instruction took.
        ("mov" | "sub", ["sp", "x29", ..]) | ("cmp", _) => Some(0),
        (_, ["sp", ..]) => None,
        _ => written_back(&line),
    };
    Instruction { flow, is_conditional, effect, stack, is_store_conditional, ..Instruction::PLAIN }
}

//! Thumb-2.

use super::{Destination, Effect, Flow, Instruction, Line, ReadSlot, Register};
use super::{address, cortex_m4, number, written_back};

const CONDITIONS: &str = "eq ne cs cc mi pl vs vc hi ls ge lt gt le";

fn register(name: &str) -> Option<Register> {
    let named = ["sl", "fp", "ip", "sp", "lr", "pc"].iter().position(|it| *it == name);
    named.map(|it| it + 10).or_else(|| name.strip_prefix('r')?.parse().ok())
}

/// The words in a list such as `{r4, r5, pc}` or `{d8-d9}`.
fn words_in_list(operands: &str) -> i64 {
    let list = operands.split(['{', '}']).nth(1).unwrap_or_default();
    let words = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let count =
            number(&last[1..]).zip(number(&first[1..])).map_or(1, |(last, first)| last - first + 1);
        if item.starts_with('d') { 2 * count } else { count }
    };
    list.split_terminator(", ").map(words).sum()
}

/// `conditional` counts the instructions that an `it` still stands before.
pub fn decode(line: Line<'_>, conditional: &mut usize, read_slot: ReadSlot<'_>) -> Instruction {
    let (mut name, operands) =
        (line.mnemonic.split('.').next().unwrap_or_default(), line.operands());
    let is_branch =
        name.strip_prefix('b').is_some_and(|it| CONDITIONS.split(' ').any(|own| own == it));
    let has_condition = is_branch || *conditional != 0;
    if has_condition {
        name = &name[..name.len().saturating_sub(2)];
    }
    *conditional = match name.strip_prefix("it") {
        Some(further) => 1 + further.len(),
        None => conditional.saturating_sub(1),
    };
    let (first, last) = (operands[0], operands.last().copied().unwrap_or_default());
    let through = || register(first).map_or(Destination::Unknown, Destination::Register);
    let pops_pc = (name == "pop" || first == "sp!") && last.ends_with("pc}");
    let flow = match name {
        "b" | "cbz" | "cbnz" => Flow::Jump(address(last)),
        "bl" => Flow::Call(address(last)),
        "blx" => Flow::Call(through()),
        "bx" if first == "lr" => Flow::Return,
        "bx" => Flow::Jump(through()),
        "udf" | "bkpt" => Flow::Trap,
        _ if pops_pc || line.operands.starts_with("pc, [sp], ") => Flow::Return,
        _ if matches!(name, "tbb" | "tbh") || first == "pc" || last.ends_with("pc}") => {
            Flow::Jump(Destination::Unknown)
        }
        _ => Flow::Next,
    };
    let is_store_conditional = name.starts_with("strex");
    let is_plain_store =
        name.starts_with("str") && line.operands.ends_with(']') && !is_store_conditional;
    let literal = || {
        let address = line
            .comment
            .trim_start_matches('(')
            .split(' ')
            .next()
            .filter(|_| line.operands.contains("[pc"))?;
        read_slot(u64::from_str_radix(address, 16).ok()?).map(|it| it & 0xFFFF_FFFF)
    };
    let effect = match (name, register(first)) {
        ("ldr", Some(to)) if let Some(value) = literal() => Effect::Set(to, value),
        ("movt", Some(to)) if let Some(value) = number(last) => {
            Effect::SetUpper(to, value.cast_unsigned())
        }
        ("mov" | "movs" | "movw", Some(to)) if operands.len() == 2 => {
            match (number(last), register(last)) {
                (Some(value), _) => Effect::Set(to, value.cast_unsigned()),
                (_, Some(from)) => Effect::Copy { to, from },
                _ => Effect::Change(1 << to),
            }
        }
        ("cmp" | "tst" | "push" | "cbz" | "cbnz" | "bx" | "blx", _) => Effect::Change(0),
        _ if is_plain_store => Effect::Change(0),
        _ => Effect::Change(line.registers(register)),
    };
    let words = words_in_list(line.operands);
    let stack = match (name, &operands[..]) {
        ("push" | "vpush", _) | ("stmdb", ["sp!", ..]) => Some(4 * words),
        ("pop" | "vpop", _) | ("ldmia", ["sp!", ..]) => Some(-4 * words),
        ("sub" | "subw", ["sp", bytes] | ["sp", "sp", bytes]) => number(bytes),
        ("add" | "addw", ["sp", bytes] | ["sp", "sp", bytes]) => number(bytes).map(|it| -it),
        ("ldmia" | "stmia" | "cmp", ["sp", ..]) => Some(0),
        (_, ["sp" | "sp!", ..]) => None,
        _ => written_back(&line),
    };
    Instruction {
        flow,
        is_conditional: has_condition || name.starts_with("cb"),
        effect,
        stack,
        cycles: cortex_m4::cycles(name, line.operands, words as u32, flow != Flow::Next),
        is_store_conditional,
        repeats: None,
    }
}

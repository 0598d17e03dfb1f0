//! What the analysis needs to know of an instruction, read from objdump's text.

mod aarch64;
mod cortex_m4;
mod thumb;
mod x86_64;

use anyhow::{Result, bail};

use crate::target::Target;

#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    X86_64,
    Aarch64,
    CortexM4,
}

/// The number of a general register.
pub type Register = usize;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Flow {
    #[default]
    Next,
    Jump(Destination),
    Call(Destination),
    Return,
    Trap,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Address(u64),
    Register(Register),
    Unknown,
}

/// What an instruction does to the general registers.
#[derive(Clone, Copy)]
pub enum Effect {
    Set(Register, u64),
    /// The upper half of a word.
    SetUpper(Register, u64),
    Copy {
        to: Register,
        from: Register,
    },
    /// A bit for each that it may change.
    Change(u32),
}

#[derive(Clone)]
pub struct Instruction {
    pub flow: Flow,
    /// It may be skipped, or as a branch not be taken.
    pub is_conditional: bool,
    pub effect: Effect,
    /// The bytes by which the stack grows. `None` says that they cannot be told.
    pub stack: Option<i64>,
    /// At most, and only on a Cortex-M4. `None` says that the timing is not known.
    pub cycles: Option<u32>,
    pub is_store_conditional: bool,
    /// It is carried out as often as this register says.
    pub repeats: Option<Register>,
}

/// One line of a disassembly.
pub struct Line<'a> {
    pub mnemonic: &'a str,
    pub operands: &'a str,
    pub comment: &'a str,
}

/// Gives a constant word: on x86-64 one of the table through which code finds the C library, and else one among the code.
pub type ReadSlot<'a> = &'a dyn Fn(u64) -> Option<u64>;

impl Instruction {
    const PLAIN: Self = Self {
        flow: Flow::Next,
        is_conditional: false,
        effect: Effect::Change(0),
        stack: Some(0),
        cycles: Some(0),
        is_store_conditional: false,
        repeats: None,
    };
}

impl Processor {
    pub fn of(target: &Target) -> Result<Self> {
        Ok(match target.processor() {
            "x86_64" => Self::X86_64,
            "aarch64" => Self::Aarch64,
            "thumbv7em" => Self::CortexM4,
            other => {
                bail!("there are bounds for x86_64, aarch64 and thumbv7em, and not for {other}")
            }
        })
    }

    /// `texts` follow each other in memory. Data among them gives `None`.
    pub fn decode(self, texts: &[&str], read_slot: ReadSlot<'_>) -> Vec<Option<Instruction>> {
        let mut conditional = 0;
        let decode = |text: &&str| match self {
            _ if text.starts_with('.') || text.starts_with("(bad)") => None,
            Self::X86_64 => Some(x86_64::decode(Line::of(text, "#"), read_slot)),
            Self::Aarch64 => Some(aarch64::decode(Line::of(text, "//"))),
            Self::CortexM4 => {
                Some(thumb::decode(Line::of(text, "\t@"), &mut conditional, read_slot))
            }
        };
        texts.iter().map(decode).collect()
    }

    /// Where the function is that this pointer leads to. The lowest bit of a Thumb function's only says that it is one.
    pub fn function(self, pointer: u64) -> u64 {
        pointer & !u64::from(self == Self::CortexM4)
    }

    /// The register of a call's argument, from 0.
    pub fn argument(self, place: usize) -> Register {
        if self == Self::X86_64 { x86_64::ARGUMENTS[place] } else { place }
    }

    /// A bit for each register that a call may change.
    pub fn changed_by_calls(self) -> u32 {
        match self {
            Self::X86_64 => 0x0FC7,
            Self::Aarch64 => 0x4007_FFFF,
            Self::CortexM4 => 0x500F,
        }
    }

    /// The bytes of a call's return address, if that is on the stack.
    pub fn return_address(self) -> i64 {
        if self == Self::X86_64 { 8 } else { 0 }
    }

    /// The bytes below the stack pointer that a function may use.
    pub fn red_zone(self) -> i64 {
        if self == Self::X86_64 { 128 } else { 0 }
    }
}

impl<'a> Line<'a> {
    fn of(text: &'a str, comment_sign: &str) -> Self {
        let (code, comment) = text.split_once(comment_sign).unwrap_or((text, ""));
        // A symbol follows an address in angle brackets, and may have any character in it.
        let code = code.split(" <").next().unwrap_or_default().trim();
        let (mnemonic, operands) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
        Self { mnemonic, operands: operands.trim(), comment: comment.trim() }
    }

    fn operands(&self) -> Vec<&'a str> {
        self.operands.split(',').map(str::trim).collect()
    }

    /// A bit for each register among the operands.
    fn registers(&self, register: fn(&str) -> Option<Register>) -> u32 {
        let words = self.operands.split(|it: char| !it.is_ascii_alphanumeric());
        words.filter_map(register).fold(0, |all, it| all | 1 << it)
    }
}

/// A branch's last operand.
fn address(operand: &str) -> Destination {
    u64::from_str_radix(operand, 16).map_or(Destination::Unknown, Destination::Address)
}

/// An immediate, also at the end of a memory operand.
fn number(operand: &str) -> Option<i64> {
    let text = operand.trim_start_matches('#').trim_end_matches([']', '!']);
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
        None => text.parse().ok(),
    }
}

/// How an Arm load or store that is based on the stack pointer makes the stack grow.
fn written_back(line: &Line<'_>) -> Option<i64> {
    let moved = match (line.operands.split_once("[sp], "), line.operands.split_once("[sp, ")) {
        (Some((_, after)), _) => after,
        (_, Some((_, before))) if before.ends_with('!') => before,
        _ => return Some(0),
    };
    number(moved).map(|it| -it)
}

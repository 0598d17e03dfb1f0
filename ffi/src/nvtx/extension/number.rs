//! The numeric types of payloads and counters.

use core::ffi::c_char;
use rangekeeper_core::bound::at_most;
use rangekeeper_core::model::Value;

/// The low four bits are the size in bytes.
#[derive(Clone, Copy, PartialEq, Hash)]
#[repr(u8)]
pub enum Number {
    U8 = 0x01,
    U16 = 0x02,
    U32 = 0x04,
    U64 = 0x08,
    I8 = 0x11,
    I16 = 0x12,
    I32 = 0x14,
    I64 = 0x18,
    F32 = 0x24,
    F64 = 0x28,
}

impl Number {
    /// From `NVTX_PAYLOAD_ENTRY_TYPE_*`. A `long` is as wide as a pointer.
    ///
    /// @relation(DATA-20, scope=function)
    #[inline(never)]
    pub fn of_type(entry_type: u64) -> Option<Self> {
        Some(match entry_type {
            1 if c_char::MIN == 0 => Self::U8,
            7 if usize::BITS == 32 => Self::I32,
            8 | 22 if usize::BITS == 32 => Self::U32,
            1 | 11 => Self::I8,
            2 | 12 | 32 => Self::U8,
            3 | 13 => Self::I16,
            4 | 14 => Self::U16,
            5 | 15 => Self::I32,
            6 | 16 => Self::U32,
            7 | 9 | 17 => Self::I64,
            8 | 10 | 18 | 22 => Self::U64,
            19 | 43 => Self::F32,
            20 | 44 => Self::F64,
            _ => return None,
        })
    }

    /// NVTX does not say whether an enum is signed. C's is an `int`, and a narrower one is usually not.
    pub fn of_enum(size: usize) -> Option<Self> {
        at_most!(4, [Self::U8, Self::U16, Self::I32, Self::I64]).find(|it| it.size() == size)
    }

    pub fn size(self) -> usize {
        self as usize & 0x0F
    }

    fn is_signed_integer(self) -> bool {
        self as u8 & 0x10 != 0
    }

    fn unused_bits(self) -> u32 {
        64_u32.wrapping_sub((self.size() as u32).wrapping_mul(8))
    }

    /// What stands for 1, if the number is taken for a fixed-point one.
    pub fn full_scale(self) -> u64 {
        match self {
            Self::F32 | Self::F64 => 1,
            _ => u64::MAX.wrapping_shr(self.unused_bits()) >> u8::from(self.is_signed_integer()),
        }
    }

    /// Reads the number at `offset`, on a little-endian target.
    ///
    /// @relation(MEM-10, scope=function)
    #[inline(never)]
    pub fn read(self, bytes: &[u8], offset: u16) -> Option<Value> {
        let bytes = bytes.get(offset.into()..)?;
        let bits = match self.size() {
            1 => u64::from(*bytes.first()?),
            2 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            4 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
            _ => u64::from_le_bytes(*bytes.first_chunk()?),
        };
        let unused = self.unused_bits();
        Some(match self {
            Self::F32 => Value::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Value::Float(f64::from_bits(bits)),
            _ if self.is_signed_integer() => {
                Value::Signed(bits.wrapping_shl(unused).cast_signed().wrapping_shr(unused))
            }
            _ => Value::Unsigned(bits),
        })
    }

    /// Reads a length or an id. A negative one is 0, as NVTX says of lengths.
    pub fn read_natural(self, bytes: &[u8], offset: u16) -> Option<u64> {
        match self.read(bytes, offset)? {
            Value::Unsigned(value) => Some(value),
            Value::Signed(value) => Some(value.max(0).cast_unsigned()),
            Value::Float(_) | Value::None => None,
        }
    }
}

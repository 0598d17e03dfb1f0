//! Writes a record's fields as postcard does, but with one call for each. Postcard's own encoder has a
//! copy for each field of each record, which is a tenth of the library, and a bounds check that could panic.

use super::records::SLICE_BYTES;
use crate::bound::{at_most, turns};
use postcard::Error::{self, SerializeBufferFull, WontImplement};
use serde::ser::{Impossible, Serialize, SerializeStruct, SerializeTuple, Serializer};

type Done = Result<(), Error>;

/// A record's fields so far.
pub(crate) struct Body<'a> {
    out: &'a mut [u8],
    pub length: usize,
}

impl<'a> Body<'a> {
    pub fn new(out: &'a mut [u8]) -> Self {
        Self { out, length: 0 }
    }

    /// @relation(DATA-22, scope=function)
    #[inline(never)]
    pub fn put(&mut self, fields: &impl Serialize) -> Option<&mut Self> {
        fields.serialize(&mut *self).ok().map(|()| self)
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) -> Option<&mut Self> {
        self.varint(bytes.len() as u64).and_then(|()| self.raw(bytes)).ok().map(|()| self)
    }

    #[inline(never)]
    fn raw(&mut self, bytes: &[u8]) -> Done {
        let end = self.length.wrapping_add(bytes.len());
        let space = self.out.get_mut(self.length..end).ok_or(SerializeBufferFull)?;
        at_most!(SLICE_BYTES, space.iter_mut().zip(bytes)).for_each(|(place, byte)| *place = *byte);
        self.length = end;
        Ok(())
    }

    #[inline(always)]
    fn byte(&mut self, byte: u8) -> Done {
        *self.out.get_mut(self.length).ok_or(SerializeBufferFull)? = byte;
        self.length = self.length.wrapping_add(1);
        Ok(())
    }

    /// @relation(DATA-22, scope=function)
    #[inline(never)]
    fn varint(&mut self, value: u64) -> Done {
        self.varint_within::<10>(value)
    }

    /// For a value that takes so many bytes at most.
    #[inline(always)]
    pub fn varint_within<const BYTES: usize>(&mut self, mut value: u64) -> Done {
        let turns = turns!(BYTES);
        while value >= u64::from(MORE) {
            turns.take();
            self.byte(value as u8 | MORE)?;
            value >>= 7;
        }
        self.byte(value as u8)
    }
}

/// The bit of a varint's byte that says that another follows.
const MORE: u8 = 0x80;

macro_rules! varints {
    ($($method:ident($given:ty);)*) => {$(
        fn $method(self, value: $given) -> Done {
            self.varint(value.into())
        }
    )*};
}

/// No record has these.
macro_rules! unused {
    ($($method:ident($($argument:ty),*) -> $result:ty;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$result, Error> {
            Err(WontImplement)
        }
    )*};
}

type Never = Impossible<(), Error>;

impl Serializer for &mut Body<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeTuple = Self;
    type SerializeStruct = Self;
    type SerializeSeq = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStructVariant = Never;

    varints! {
        serialize_bool(bool);
        serialize_u16(u16);
        serialize_u32(u32);
        serialize_u64(u64);
    }

    fn serialize_u8(self, value: u8) -> Done {
        self.byte(value)
    }

    fn serialize_u128(self, mut value: u128) -> Done {
        let turns = turns!(10);
        while value > u64::MAX.into() {
            turns.take();
            self.byte(value as u8 | MORE)?;
            value >>= 7;
        }
        self.varint(value as u64)
    }

    fn serialize_i64(self, value: i64) -> Done {
        self.varint((value << 1 ^ value >> 63).cast_unsigned())
    }

    fn serialize_f64(self, value: f64) -> Done {
        *self
            .out
            .get_mut(self.length..)
            .and_then(<[u8]>::first_chunk_mut)
            .ok_or(SerializeBufferFull)? = value.to_le_bytes();
        self.length = self.length.wrapping_add(size_of::<f64>());
        Ok(())
    }

    unused! {
        serialize_i8(i8) -> ();
        serialize_i16(i16) -> ();
        serialize_i32(i32) -> ();
        serialize_f32(f32) -> ();
        serialize_char(char) -> ();
        serialize_str(&str) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_unit() -> ();
        serialize_unit_struct(&str) -> ();
        serialize_seq(Option<usize>) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_tuple_struct(&str, usize) -> Never;
        serialize_tuple_variant(&str, u32, &str, usize) -> Never;
        serialize_struct_variant(&str, u32, &str, usize) -> Never;
    }

    fn collect_str<T: core::fmt::Display + ?Sized>(self, _: &T) -> Done {
        Err(WontImplement)
    }

    fn serialize_none(self) -> Done {
        self.serialize_bool(false)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.serialize_bool(true).and_then(|()| value.serialize(self))
    }

    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Done {
        self.serialize_u32(index)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Done {
        self.serialize_u32(index).and_then(|()| value.serialize(self))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        Ok(self)
    }
}

impl SerializeTuple for &mut Body<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        value.serialize(&mut **self)
    }

    fn end(self) -> Done {
        Ok(())
    }
}

impl SerializeStruct for &mut Body<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, _: &str, value: &T) -> Done {
        value.serialize(&mut **self)
    }

    fn end(self) -> Done {
        Ok(())
    }
}

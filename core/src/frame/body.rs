//! Writes a record's fields as postcard does, but with one call for each. Postcard alone has a copy of its
//! encoder for each field of each record, which is a tenth of the library.
//!
//! @relation(DATA-22, scope=file)

use postcard::Error::{self, WontImplement};
use serde::ser::{Impossible, Serialize, SerializeStruct, SerializeTuple, Serializer};

type Done = Result<(), Error>;

/// A record's fields so far.
pub(super) struct Body<'a> {
    out: &'a mut [u8],
    pub length: usize,
}

impl<'a> Body<'a> {
    pub fn new(out: &'a mut [u8]) -> Self {
        Self { out, length: 0 }
    }

    #[inline(never)]
    pub fn put(&mut self, fields: &impl Serialize) -> Option<&mut Self> {
        fields.serialize(&mut *self).ok().map(|()| self)
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) -> Option<&mut Self> {
        self.field(bytes).ok().map(|()| self)
    }

    #[inline(never)]
    fn field(&mut self, field: impl Serialize) -> Done {
        let written =
            postcard::to_slice(&field, self.out.get_mut(self.length..).unwrap_or_default())?;
        self.length = self.length.wrapping_add(written.len());
        Ok(())
    }
}

/// Each has the encoding of the second type.
macro_rules! numbers {
    ($($method:ident($given:ty) as $written:ty;)*) => {$(
        fn $method(self, value: $given) -> Done {
            self.field(<$written>::from(value))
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

    numbers! {
        serialize_bool(bool) as u8;
        serialize_u8(u8) as u8;
        serialize_u16(u16) as u64;
        serialize_u32(u32) as u64;
        serialize_u64(u64) as u64;
        serialize_u128(u128) as u128;
        serialize_i64(i64) as i64;
        serialize_f64(f64) as f64;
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

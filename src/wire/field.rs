//! Named, typed fields at fixed offsets of a packed little-endian record.

use std::marker::PhantomData;

/// A value with a fixed little-endian encoding.
pub trait Packed: Copy {
    const BYTES: usize;

    /// Decodes the start of `bytes`. Missing bytes read as zero.
    fn unpack(bytes: &[u8]) -> Self;

    /// Encodes into the start of `bytes`, if there is room.
    fn pack(self, bytes: &mut [u8]);
}

macro_rules! packed_numbers {
    ($($number:ty),*) => {$(
        impl Packed for $number {
            const BYTES: usize = size_of::<Self>();

            #[inline]
            fn unpack(bytes: &[u8]) -> Self {
                bytes.first_chunk().map_or_else(Self::default, |chunk| Self::from_le_bytes(*chunk))
            }

            #[inline]
            fn pack(self, bytes: &mut [u8]) {
                if let Some(chunk) = bytes.first_chunk_mut() {
                    *chunk = self.to_le_bytes();
                }
            }
        }
    )*};
}
packed_numbers!(u8, i8, u16, i16, u32, i32, u64, f32);

impl<T: Packed, const N: usize> Packed for [T; N] {
    const BYTES: usize = N * T::BYTES;

    #[inline]
    fn unpack(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| T::unpack(bytes.get(index * T::BYTES..).unwrap_or_default()))
    }

    #[inline]
    fn pack(self, bytes: &mut [u8]) {
        for (value, chunk) in self.into_iter().zip(bytes.chunks_exact_mut(T::BYTES)) {
            value.pack(chunk);
        }
    }
}

/// Implements [`Packed`] for tuple structs that wrap one packed value.
macro_rules! packed_newtype {
    ($($name:ident($inner:ty)),* $(,)?) => {$(
        impl $crate::wire::Packed for $name {
            const BYTES: usize = <$inner as $crate::wire::Packed>::BYTES;

            #[inline]
            fn unpack(bytes: &[u8]) -> Self {
                Self(<$inner as $crate::wire::Packed>::unpack(bytes))
            }

            #[inline]
            fn pack(self, bytes: &mut [u8]) {
                $crate::wire::Packed::pack(self.0, bytes);
            }
        }
    )*};
}
pub(crate) use packed_newtype;

/// A record of a fixed size that [`Field`]s can be declared for.
pub trait Layout {
    const BYTES: usize;
}

/// A value of type `T` at a fixed offset of the record `R`.
pub struct Field<R, T> {
    offset: usize,
    types: PhantomData<fn(R) -> T>,
}

impl<R, T> Clone for Field<R, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R, T> Copy for Field<R, T> {}

impl<R: Layout, T: Packed> Field<R, T> {
    /// Declares a field. Use it in a `const`, where a field that leaves its record fails the build.
    pub const fn at(offset: usize) -> Self {
        assert!(offset + T::BYTES <= R::BYTES);
        Self { offset, types: PhantomData }
    }

    pub const fn offset(self) -> usize {
        self.offset
    }

    #[inline]
    pub fn read(self, record: &[u8]) -> T {
        T::unpack(record.get(self.offset..).unwrap_or_default())
    }

    #[inline]
    pub fn write(self, record: &mut [u8], value: T) {
        value.pack(record.get_mut(self.offset..).unwrap_or_default());
    }
}

//! Macros that give each definition twice: as Rust, and as data from which to write the rest.

/// A named number.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its value.
    pub value: u32,
    /// What it means.
    pub doc: &'static str,
}

/// A little-endian field of a record.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name.
    pub name: &'static str,
    /// Where it starts, in bytes.
    pub offset: usize,
    /// Its length, in bytes.
    pub len: usize,
    /// What it means.
    pub doc: &'static str,
}

macro_rules! constants {
    (#[doc = $doc:literal] $module:ident { $(#[doc = $item:literal] $name:ident = $value:literal;)* }) => {
        #[doc = $doc]
        pub mod $module {
            $(#[doc = $item] pub const $name: u32 = $value;)*

            /// All of them.
            pub const ITEMS: &[super::Item] =
                &[$(super::Item { name: stringify!($name), value: $name, doc: $item }),*];
        }
    };
}

macro_rules! codes {
    (#[doc = $doc:literal] $codes:ident { $(#[doc = $item:literal] $name:ident $(as $text:literal)? = $value:literal,)* }) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[derive(strum::Display, strum::EnumString, strum::FromRepr)]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        #[repr(u8)]
        pub enum $codes {
            $(#[doc = $item] $(#[strum(to_string = $text)])? $name = $value,)*
        }

        impl $codes {
            /// All of them.
            pub const ITEMS: &[Item] =
                &[$(Item { name: stringify!($name), value: $value, doc: $item }),*];
        }
    };
}

macro_rules! record {
    (#[doc = $doc:literal] $record:ident { $(#[doc = $field:literal] $name:ident: $type:ty,)* }) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(C)]
        pub struct $record {
            $(#[doc = $field] pub $name: $type,)*
        }

        const _: () = assert!(0 $(+ size_of::<$type>())* == 32 && size_of::<$record>() == 32);

        impl $record {
            /// Its fields, from byte 0.
            pub const FIELDS: &[Field] = &[$(Field {
                name: stringify!($name),
                offset: std::mem::offset_of!(Self, $name),
                len: size_of::<$type>(),
                doc: $field,
            }),*];

            /// As it lies in its ring.
            #[inline]
            pub fn to_bytes(self) -> [u8; 32] {
                let mut bytes = [0; 32];
                $(bytes[std::mem::offset_of!(Self, $name)..][..size_of::<$type>()]
                    .copy_from_slice(&self.$name.to_le_bytes());)*
                bytes
            }

            /// The inverse of [`Self::to_bytes`].
            #[inline]
            pub fn from_bytes(bytes: &[u8; 32]) -> Self {
                Self {
                    $($name: <$type>::from_le_bytes(
                        bytes[std::mem::offset_of!(Self, $name)..].as_chunks().0[0],
                    ),)*
                }
            }
        }
    };
}

pub(super) use {codes, constants, record};

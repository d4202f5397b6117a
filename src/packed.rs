//! Tables of plain numbers, stored as their bytes so that loading them parses nothing.

use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::Pod;
use bytes::Bytes;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

#[cfg(target_endian = "big")]
compile_error!("stored models are little-endian");

/// A read-only table that is cheap to clone, and may lie in a mapped file.
#[derive(Clone, Debug, PartialEq)]
pub struct Shared<T> {
    /// Aligned for `T`, and a whole number of them.
    bytes: Bytes,
    entries: PhantomData<T>,
}

impl<T: Pod + Send> Shared<T> {
    /// Copies the bytes only if they are misaligned. `None` if they end inside an entry.
    pub fn new(bytes: Bytes) -> Option<Self> {
        match bytemuck::try_cast_slice::<_, T>(&bytes) {
            Ok(_) => Some(Self { bytes, entries: PhantomData }),
            Err(_) => bytes
                .len()
                .is_multiple_of(size_of::<T>())
                .then(|| bytemuck::pod_collect_to_vec(&bytes).into()),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<T: Pod + Send> From<Vec<T>> for Shared<T> {
    fn from(entries: Vec<T>) -> Self {
        struct Owner<T>(Vec<T>);
        impl<T: Pod> AsRef<[u8]> for Owner<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        Self { bytes: Bytes::from_owner(Owner(entries)), entries: PhantomData }
    }
}

impl<T: Pod> Deref for Shared<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes)
    }
}

/// For `#[serde(with)]`.
pub fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(items))
}

/// Likewise.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes = <&serde_bytes::Bytes>::deserialize(deserializer)?;
    if bytes.len() % size_of::<T>() != 0 {
        return Err(D::Error::custom("a table ends inside an entry"));
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

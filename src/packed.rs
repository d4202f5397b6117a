//! Serde for vectors of plain numbers as one string of bytes, which loads at the speed of a copy.

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

#[cfg(target_endian = "big")]
compile_error!("stored models are little-endian");

pub fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(items))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes = <&serde_bytes::Bytes>::deserialize(deserializer)?;
    if bytes.len() % size_of::<T>() != 0 {
        return Err(D::Error::custom("a table ends inside an entry"));
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

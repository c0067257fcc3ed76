//! A kernel is a string in any config.

use core::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Kernel;

impl<const NODES: usize, const K: u32> Serialize for Kernel<NODES, K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Parses a string.
///
/// ```
/// use picogp::Kernel;
///
/// let kernel: Kernel = serde_json::from_str(r#""2*RBF(l = 0.5)""#)?;
/// assert_eq!(serde_json::to_string(&kernel)?, r#""2 * rbf(l=0.5)""#);
///
/// let error = serde_json::from_str::<Kernel>(r#""2 * rfb()""#).unwrap_err();
/// assert!(error.to_string().contains("unknown kernel; did you mean `rbf`?"));
/// # Ok::<(), serde_json::Error>(())
/// ```
impl<'de, const NODES: usize> Deserialize<'de> for Kernel<NODES> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Text)
    }
}

struct Text<const NODES: usize>;

impl<const NODES: usize> Visitor<'_> for Text<NODES> {
    type Value = Kernel<NODES>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a kernel as a string, such as \"rbf(l=2)\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        text.parse().map_err(E::custom)
    }
}

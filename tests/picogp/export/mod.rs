//! Export: mean-only models, self-tests, budgets, fixed point and generated source.

mod stored;

/// Bytes on an 8-byte boundary.
fn aligned(bytes: &[u8]) -> Vec<u64> {
    bytemuck::pod_collect_to_vec(bytes)
}

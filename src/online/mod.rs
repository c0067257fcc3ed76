//! Learning on the device, in fixed memory.

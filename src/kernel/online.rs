//! What a learner needs of a program, to change its points one at a time.

//! A small web shop to record, replay and break.

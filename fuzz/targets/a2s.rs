#![no_main]

gildehall_fuzz::target!(a2s);

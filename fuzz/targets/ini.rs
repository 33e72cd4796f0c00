#![no_main]

gildehall_fuzz::target!(ini);

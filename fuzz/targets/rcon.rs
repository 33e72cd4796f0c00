#![no_main]

gildehall_fuzz::target!(rcon);

//! Files by case-insensitive name from folders, zip archives, gzip files and the embedded archive.

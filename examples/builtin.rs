//! Writes `assets/builtin.zip`, the archive that the binary embeds, from the source in `src/demo`.

use std::error::Error;
use std::fs::File;
use std::io::Write;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

const ARCHIVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/builtin.zip");

fn main() -> Result<(), Box<dyn Error>> {
    // A fixed date gives the same archive for the same source.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default());
    let mut archive = ZipWriter::new(File::create(ARCHIVE)?);
    for (path, contents) in gildehall::demo::files() {
        archive.start_file(path, options)?;
        archive.write_all(&contents)?;
    }
    archive.finish()?;
    println!("wrote {ARCHIVE}");
    Ok(())
}

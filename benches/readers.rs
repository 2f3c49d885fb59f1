//! Benchmarks of reading and writing each file format.
//!
//! For soups, throughput is in bytes of the file. If "dense" and "dense, ten times" show the same
//! throughput, the format's cost is linear in the size of the file.

use std::hint::black_box;
use std::io;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use sparselife::{Document, Format, Pattern, Reader, Rect, Rule};

/// The name, side in cells, and density of each random square that is read and written.
const SOUPS: [(&str, u64, f64); 3] =
    [("dense", 512, 0.5), ("dense, ten times", 1619, 0.5), ("sparse", 4096, 0.002)];

/// Returns the bytes of `document` when it is written in `format`.
fn file_of(document: &Document, format: Format) -> Vec<u8> {
    let mut file = Vec::new();
    document.write(&mut file, format).unwrap();
    file
}

/// Returns `document` as a file in `format`. The library cannot write Life 1.05 or MCell, so those
/// files are converted from the most similar format that it can write.
fn readable_file_of(document: &Document, format: Format) -> Vec<u8> {
    let text_of = |format| String::from_utf8(file_of(document, format)).unwrap();
    match format {
        Format::Life105 => {
            format!("#Life 1.05\n{}", text_of(Format::Plaintext).replace('O', "*")).into()
        }
        Format::MCell => {
            let rle = text_of(Format::Rle).replace('b', ".").replace('o', "A").replace('!', "");
            let body: String = rle.lines().skip(2).map(|line| format!("#L {line}\n")).collect();
            format!("#MCell 4.20\n{body}").into()
        }
        _ => file_of(document, format),
    }
}

/// Times reading and writing each soup in each format.
fn soups(criterion: &mut Criterion) {
    for (name, side, density) in SOUPS {
        let rect = Rect::new(0, 0, side, side).unwrap();
        let soup = Document::new(Pattern::soup(Rule::LIFE, rect, density, 1).unwrap());
        for &format in Format::ALL.iter().filter(|&&format| format != Format::Apgcode) {
            let file = readable_file_of(&soup, format);
            let mut group = criterion.benchmark_group(format.to_string());
            group.sample_size(10).throughput(Throughput::Bytes(file.len() as u64));
            group.bench_function(BenchmarkId::new("read", name), |bencher| {
                bencher.iter(|| Document::read(&file[..]).unwrap());
            });
            if format.is_writable() {
                group.bench_function(BenchmarkId::new("write", name), |bencher| {
                    bencher.iter(|| soup.write(io::sink(), format).unwrap());
                });
            }
        }
    }
}

/// Times parsing a tiny file, which shows the fixed cost of a read.
fn gliders(criterion: &mut Criterion) {
    for (name, text) in [("rle", "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!"), ("apgcode", "xq4_153")]
    {
        criterion.bench_function(&format!("{name}/read/glider"), |bencher| {
            bencher.iter(|| black_box(text).parse::<Pattern>().unwrap());
        });
    }
}

/// Times reading a file of many gliders. Throughput is in patterns.
fn collections(criterion: &mut Criterion) {
    const PATTERNS: usize = 100_000;
    let mut group = criterion.benchmark_group("collection");
    group.sample_size(10).throughput(Throughput::Elements(PATTERNS as u64));
    for (name, text) in
        [("rle", "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"), ("apgcode", "xq4_153\n")]
    {
        let file = text.repeat(PATTERNS);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                for entry in Reader::new().read_all(file.as_bytes()).unwrap() {
                    drop(black_box(entry));
                }
            });
        });
    }
}

criterion_group!(benches, soups, gliders, collections);
criterion_main!(benches);

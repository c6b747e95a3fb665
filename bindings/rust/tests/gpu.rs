//! Run with `cargo test -- --ignored` where there is a GPU.

mod common;

use common::*;
use cubesum::*;
use std::ffi::{c_char, c_int, c_void};
use std::mem::{size_of_val, transmute};
use std::ptr;

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// A copy on the thread's current GPU, which is never freed.
fn upload<W>(words: &[W]) -> *mut W {
    type Allocate = unsafe extern "C" fn(*mut *mut c_void, usize) -> c_int;
    type Upload = unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> c_int;
    const RTLD_NOW: c_int = 2;
    let mut block = ptr::null_mut();
    // SAFETY: these are the driver's signatures, and the block has the slice's size.
    unsafe {
        let driver = dlopen(b"libcuda.so.1\0".as_ptr().cast(), RTLD_NOW);
        let allocate: Allocate = transmute(dlsym(driver, b"cuMemAlloc_v2\0".as_ptr().cast()));
        let copy: Upload = transmute(dlsym(driver, b"cuMemcpyHtoD_v2\0".as_ptr().cast()));
        assert_eq!(allocate(&mut block, size_of_val(words)), 0);
        assert_eq!(copy(block, words.as_ptr().cast(), size_of_val(words)), 0);
    }
    block.cast()
}

fn same_as_the_cpu<F: Field>() -> Result<()> {
    let mut gpu = Context::builder().backend(Backend::Cuda).build()?;
    assert_eq!((gpu.info().backend, gpu.info().device), (Backend::Cuda, Some(0)));
    let rows = 50_000;
    let words = words::<F>(1, 2 * rows);
    let host = Columns::<F>::column_major(&words, 2);
    // SAFETY: the copy is complete, has this layout, and is never written or freed.
    let device = unsafe {
        Columns::device(upload(&words), Layout { rows, columns: 2, row_stride: 1, column_stride: rows })
    };

    let mut statement = Statement::builder(Order::Low);
    let table = statement.add_table(TableSpec::new("t", rows as u64))?;
    let (a, b) = (table.column("a"), table.column("b"));
    table.add_sum(Sum::new(a * b))?;
    table.add_sum(Sum::new((a.next() + b).pow(5)))?;
    let statement = statement.build()?;
    statement.prepare(&gpu)?;
    let expected = statement.prove(&cpu(), &Data::new().columns(host))?;
    for columns in [host, device] {
        assert_eq!(statement.prove(&gpu, &Data::new().columns(columns))?.bytes(), expected.bytes());
    }

    let room = rows * F::DEGREE;
    let (folded, mut session) = (
        upload(&vec![F::Word::default(); room]),
        Session::builder().table(Table::new(rows as u64).columns(device)).build(&gpu)?,
    );
    session.bind(Value::ONE)?;
    // SAFETY: the block has this size, and is written here and then only read.
    let odd_rows = unsafe {
        session.read_folded(0, Target::device(folded, room))?;
        Columns::<F>::device(
            folded,
            Layout { rows: rows / 2, columns: 1, row_stride: F::DEGREE, column_stride: 0 },
        )
    };
    drop(session);
    let mut session =
        Session::builder().table(Table::new(rows as u64 / 2).columns(odd_rows.extension())).build(&gpu)?;
    (0..session.rounds()).try_for_each(|round| session.bind(Value::new((round == 0).into())))?;
    assert_eq!(session.evaluations(0)?, lifted(&words[3..4]));
    drop(session);

    let gkr =
        |numerators| Gkr::new().tree(Tree::new(rows as u64, numerators, Columns::random(2, 2).extension()));
    assert_eq!(
        gkr(device).prove(&mut gpu, &mut Sponge::new())?,
        gkr(host).prove(&mut cpu(), &mut Sponge::new())?
    );
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn host_and_device_columns_give_the_cpus_proofs() {
    in_each_field!(same_as_the_cpu());
}

fn committed_as_on_the_cpu<F: Field>() -> Result<()> {
    let (gpu, rows) = (Context::builder().backend(Backend::Cuda).build()?, 20_000);
    let statement = witnessed_squares::<F>(Order::Low, rows as u64)?;
    let words = squares_in::<F>(statement.rows(&gpu, rows as u64)?);
    // SAFETY: the copy is complete, has this layout, and is never written or freed.
    let device = unsafe {
        Columns::device(upload(&words), Layout { rows, columns: 2, row_stride: 2, column_stride: 1 })
    };
    let proof = statement.prove(&gpu, &Data::new().columns(device))?;
    assert_eq!(
        proof.bytes(),
        statement.prove(&cpu(), &Data::new().columns(Columns::row_major(&words, 2)))?.bytes()
    );
    assert_eq!(statement.create_key(&gpu, &Data::new())?.verify(&proof, &[])?.heights, [rows as u64]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_witness_on_the_device_gives_the_cpus_proof() {
    in_each_field!(committed_as_on_the_cpu());
}

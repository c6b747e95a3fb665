//! Run with `cargo test -- --ignored` where there is a GPU.

mod common;

use common::*;
use cubesum::*;
use std::ffi::{c_char, c_int, c_void, CString};
use std::mem::{size_of_val, transmute};
use std::ptr;

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

type Allocate = unsafe extern "C" fn(*mut *mut c_void, usize) -> c_int;
type Transfer = unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> c_int;

fn driver_function(name: &str) -> *mut c_void {
    const RTLD_NOW: c_int = 2;
    let name = CString::new(name).unwrap();
    // SAFETY: both names are C strings.
    unsafe { dlsym(dlopen(b"libcuda.so.1\0".as_ptr().cast(), RTLD_NOW), name.as_ptr()) }
}

/// A copy on the thread's current GPU, which is never freed.
fn upload<W>(words: &[W]) -> *mut W {
    let mut block = ptr::null_mut();
    // SAFETY: these are the driver's signatures, and the block has the slice's size.
    unsafe {
        let allocate: Allocate = transmute(driver_function("cuMemAlloc_v2"));
        let copy: Transfer = transmute(driver_function("cuMemcpyHtoD_v2"));
        assert_eq!(allocate(&mut block, size_of_val(words)), 0);
        assert_eq!(copy(block, words.as_ptr().cast(), size_of_val(words)), 0);
    }
    block.cast()
}

/// What becomes of a copy of some words on the GPU.
fn after_work_on_device<W: Clone>(words: &[W], work: impl FnOnce(*mut W) -> Result<()>) -> Result<Vec<W>> {
    let (block, mut after) = (upload(words), words.to_vec());
    work(block)?;
    // SAFETY: this is the driver's signature, and both ends have the slice's size.
    unsafe {
        let copy: Transfer = transmute(driver_function("cuMemcpyDtoH_v2"));
        assert_eq!(copy(after.as_mut_ptr().cast(), block.cast(), size_of_val(words)), 0);
    }
    Ok(after)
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

#[test]
#[ignore = "needs a GPU"]
fn uses_on_the_device_are_counted_as_on_the_cpu() -> Result<()> {
    let gpu = Context::builder().backend(Backend::Cuda).build()?;
    for (rows, base, is_true) in [(1000, 10, true), (1000, 11, false), (0, 10, true)] {
        let statement = digits::statement(rows, [4, 7])?;
        let words: Vec<_> = (0..1000).map(|row| row / 2 % base).collect();
        let layout = Layout { rows, columns: 1, row_stride: 1, column_stride: 0 };
        let outcomes = |context, columns| {
            let data = Data::new().columns(columns);
            (
                statement.check(context, &data),
                statement.prove(context, &data).map(|proof| proof.bytes().to_vec()),
            )
        };
        let cpu = cpu();
        let expected = outcomes(&cpu, Columns::strided(&words, layout));
        assert_eq!(expected.0.is_ok(), is_true);
        // SAFETY: the copy is complete, has this layout, and is never written or freed.
        assert!(outcomes(&gpu, unsafe { Columns::device(upload(&words), layout) }) == expected);
    }
    Ok(())
}

fn toolkit_as_on_the_cpu<F: Field>() -> Result<()> {
    let (gpu, cpu, order) = (Context::builder().backend(Backend::Cuda).build()?, cpu(), Order::High);
    let (log_size, point) = (14, values::<F>(2, 14));
    let (rows, height) = (1 << log_size, 1 << log_size);
    let (words, layout) =
        (words::<F>(1, 2 * rows), Layout { rows, columns: 2, row_stride: 1, column_stride: rows });
    let host = Columns::<F>::column_major(&words, 2);
    // SAFETY: the copy is complete, has this layout, and is never written or freed.
    let device = unsafe { Columns::device(upload(&words), layout) };
    let matrix = |columns| Matrix::new(height).columns(columns);
    let builder = Builder::<F>::new();
    let program = builder.compile(&[builder.column("a").next() * builder.column("b") + 1])?;

    let results = |context, columns| {
        let matrix = matrix(columns);
        Ok::<_, Error>([
            vec![Reduction::sum(&matrix).program(&program).total(context)?],
            Reduction::product(&matrix).each_column(context)?,
            Reduction::sum(&matrix).each_segment(context, &[1, 1, 5000, height])?,
            context.evaluate(order, &matrix, &point)?,
        ])
    };
    for columns in [host, device] {
        assert_eq!(results(&gpu, columns)?, results(&cpu, host)?);
    }

    let (ntt, blank) = (Ntt::inverse(log_size).coset(7).reversed_input(), room_for::<F>(rows));
    let write = |call, context: &Context, columns, target: Target<'_, F>| match call {
        "ntt" => ntt.apply(context, columns, target),
        "invert" => context.invert(height, columns, target.row_major()),
        "fold" => context.fold(order, &matrix(columns), &point[..3], target),
        "combine" => context.combine_columns(order, &matrix(columns), &point[..2], target),
        "rows" => Reduction::product(&matrix(columns)).program(&program).each_row(context, target),
        _ => context.eq_table(order, &point, target),
    };
    for call in ["ntt", "invert", "fold", "combine", "rows", "eq"] {
        let (mut expected, mut on_host) = (blank.clone(), blank.clone());
        write(call, &cpu, host, Target::host(&mut expected))?;
        write(call, &gpu, host, Target::host(&mut on_host))?;
        let on_device = after_work_on_device(&blank, |block| {
            // SAFETY: the block has this size, and nothing else uses it.
            write(call, &gpu, device, unsafe { Target::device(block, blank.len()) })
        })?;
        assert!(on_host == expected && on_device == expected, "{call}");
    }

    let mut expected = words.clone();
    ntt.apply_in_place(&cpu, ColumnsMut::<F>::strided(&mut expected, layout))?;
    cpu.invert_in_place(height, ColumnsMut::<F>::strided(&mut expected, layout))?;
    let in_place = after_work_on_device(&words, |block| {
        // SAFETY: the block has this layout, and one call at a time uses it.
        let columns = || unsafe { ColumnsMut::<F>::device(block, layout) };
        ntt.apply_in_place(&gpu, columns())?;
        gpu.invert_in_place(height, columns())
    })?;
    assert!(in_place == expected);

    let indices: Vec<_> = (0..2 * height).map(|cell| word::<F>(cell % 4)).collect();
    // SAFETY: the copy is complete, has this layout, and is never written or freed.
    let indices = unsafe { Columns::<F>::device(upload(&indices), layout) };
    let mut counts = [0; 5];
    gpu.count_multiplicities(order, &[Uses::new(height, indices).enabled(indices)], &mut counts)?;
    assert_eq!(counts, [0, height / 2, height / 2, height / 2, 0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_toolkit_gives_the_cpus_results() {
    in_each_field!(toolkit_as_on_the_cpu());
}

#[test]
#[ignore = "needs a GPU"]
fn openvms_matrices_on_the_device_give_the_cpus_proof() -> Result<()> {
    let (gpu, key) = (Context::builder().backend(Backend::Cuda).build()?, segment::key());
    for height in [segment::TABLE_HEIGHT, 1 << 16] {
        let canonical = segment::Segment::new(&gpu, height);
        let (expected, montgomery) = (canonical.prove(&cpu())?, canonical.clone().in_montgomery_form());
        assert!(canonical.prove(&gpu)? == expected, "{height} rows on the host");
        let traces = montgomery.traces(|part| {
            let (rows, columns) = (part.words.len() / part.width, part.width);
            let layout = Layout { rows, columns, row_stride: 1, column_stride: rows };
            // SAFETY: the copy is complete, has this layout, and is never written or freed.
            unsafe { Columns::device(upload(&part.words), layout) }.montgomery()
        });
        // The second proof would differ if the first had written to its traces.
        for _ in 0..2 {
            assert!(key.prove(&gpu, &traces, &segment::start())? == expected, "{height} rows on the device");
        }
    }
    Ok(())
}

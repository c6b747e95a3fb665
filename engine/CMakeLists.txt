add_library(cubesum_engine OBJECT
  arena.c arguments.c chunks.c context.c destination.c failure.c fill.c multiplicities.c polynomial.c selectors.c
  share.c subgroup.c table_data.c transcript.c usage.c value.c value_text.c words.c workspace.c
  bench/bench.c bench/fractions.c bench/host_copy.c bench/ntt.c bench/reduce.c bench/repeat.c
  bench/statement.c
  expression/builder.c expression/compile.c expression/explain.c expression/graph.c expression/names.c
  expression/parse.c expression/pieces.c expression/program.c expression/slots.c expression/terms.c
  expression/walk.c
  gkr/build.c gkr/forecast.c gkr/forest.c gkr/gather.c gkr/gkr.c gkr/layer.c gkr/passes.c gkr/plan.c gkr/schedule.c
  gkr/walk.c
  lookups/claims.c lookups/counts.c lookups/diagnose.c lookups/prove.c lookups/verify.c
  plan/plan.c plan/times.c
  proof/binding.c proof/buses.c proof/decode.c proof/dialogue.c proof/digest.c proof/encode.c proof/finish.c
  proof/instance.c proof/merkle.c proof/merkle_plan.c proof/prepare.c proof/prove.c proof/prove_rounds.c proof/rehearsal.c
  proof/residence.c proof/skip.c proof/soundness.c proof/statement.c proof/sumchecks.c proof/verify.c
  proof/verify_rounds.c
  session/code.c session/columns.c session/diagnose.c session/fit.c session/folded.c session/forecast.c session/layout.c
  session/next_rows.c session/passes.c session/plan.c session/rounds.c session/rows.c session/schedule.c
  session/session.c session/skip_passes.c session/skip_round.c session/stream.c
  toolkit/cells.c toolkit/each_row.c toolkit/eq_table.c toolkit/fold.c toolkit/invert.c toolkit/local.c
  toolkit/matrix.c toolkit/ntt.c toolkit/reduce.c)
target_link_libraries(cubesum_engine PUBLIC cubesum_flags OpenMP::OpenMP_C OpenSSL::Crypto m)

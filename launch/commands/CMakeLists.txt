target_sources(cubesum_program PRIVATE
  bench.c claims.c compile.c help.c inspect.c plan.c prove.c rounds.c trial.c verify.c workloads.c)

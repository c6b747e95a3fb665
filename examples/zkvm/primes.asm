; Takes a number n up to 4087. Gives the number of primes up to n, and the number of n's prime factors.

; Addresses. The sieve has a word for each number: a prime that divides it, or 0 while none is known.
n = 0
p = 1
multiple = 2
primes = 3
factors = 4
sieve = 8

            input #0
            store n
            ifless #2
            jump done
            load #1
            store p

next:       load p              ; for each p from 2 to n
            add #1
            store p
            load n
            ifless p
            jump factor
            index p
            load #0
            ifless sieve,x      ; a smaller prime divides p
            jump next
            load primes
            add #1
            store primes
            load p

mark:       store multiple      ; for each multiple of p up to n
            index multiple
            load p
            store sieve,x
            load n
            sub multiple
            ifless p
            jump next
            load multiple
            add p
            jump mark

divide:     load n              ; a prime n never gets here, and leaves the divider's table empty
            div sieve,x
            store n
factor:     load factors
            add #1
            store factors
            index n
            load sieve,x
            ifless n
            jump divide

done:       load primes
            output #0
            load factors
            output #1
            halt

; Written by Lemmata. The SMT steps in the proof of 'compas/propublica'.
; Each problem is a step's hypotheses, the facts it uses and the denial of its goal: each must be unsat.
; A term that is not a polynomial, such as exp(x) or F.cdf(t), stands here as a constant of its own.
; 'compas/propublica', step conclusion
(set-logic ALL)
(assert false)
(check-sat)

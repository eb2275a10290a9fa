; Written by Lemmata. The SMT steps in the proof of 'monopoly/keener-buyers'.
; Each problem is a step's hypotheses, the facts it uses and the denial of its goal: each must be unsat.
; A term that is not a polynomial, such as exp(x) or F.cdf(t), stands here as a constant of its own.
; 'monopoly/keener-buyers', step conclusion
(set-logic ALL)
(declare-const x0 Real)
(declare-const x1 Real)
(declare-const p2 Bool)
(declare-const p3 Bool)
(declare-const p4 Bool)
(declare-const x5 Real)
(declare-const x6 Real)
(assert (< x0 x1))
(assert p2)
(assert (and p3 (or (and p2 p4) (and (not p2) (not p4)))))
(assert (or (not p3) (or (not p4) (not (< x5 x6)))))
(assert (< (* (+ x1 (* (- 1.0) x0)) (+ 1.0 (* (- 1.0) x6))) (* (+ x1 (* (- 1.0) x0)) (+ 1.0 (* (- 1.0) x5)))))
(check-sat)

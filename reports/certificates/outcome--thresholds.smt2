; Written by Lemmata. The SMT steps in the proof of 'outcome/thresholds'.
; Each problem is a step's hypotheses, the facts it uses and the denial of its goal: each must be unsat.
; A term that is not a polynomial, such as exp(x) or F.cdf(t), stands here as a constant of its own.
; 'outcome/thresholds', step conclusion
(set-logic ALL)
(declare-const p0 Bool)
(declare-const p1 Bool)
(declare-const x2 Real)
(declare-const x3 Real)
(declare-const x4 Real)
(declare-const x5 Real)
(declare-const x6 Real)
(assert (and p0 p1))
(assert (= (+ 1.0 (* (- 1.0) x2)) (+ 1.0 (* (- 1.0) x3))))
(assert (and (< 0.0 (+ 1.0 (* (- 1.0) x2))) (< (+ 1.0 (* (- 1.0) x2)) 1.0)))
(assert (or (not p0) (or (not p1) (or (not (and (< 0.0 (+ 1.0 (* (- 1.0) x2))) (< (+ 1.0 (* (- 1.0) x2)) 1.0))) (< (+ 1.0 (* (- 1.0) x2)) (+ 1.0 (* (- 1.0) x4)))))))
(assert (or (< x5 x6) (not (< x4 x3))))
(assert (= x5 x6))
(check-sat)

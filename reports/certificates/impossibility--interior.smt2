; Written by Lemmata. The SMT steps in the proof of 'impossibility/interior'.
; Each problem is a step's hypotheses, the facts it uses and the denial of its goal: each must be unsat.
; A term that is not a polynomial, such as exp(x) or F.cdf(t), stands here as a constant of its own.
; 'impossibility/interior', step conclusion
(set-logic ALL)
(declare-const x0 Real)
(declare-const x1 Real)
(declare-const x2 Real)
(declare-const x3 Real)
(define-fun t4 () Real (+ (* x0 (+ 1.0 (* (- 1.0) x3))) (* (+ 1.0 (* (- 1.0) x0)) x2)))
(define-fun t5 () Real (+ (* x1 (+ 1.0 (* (- 1.0) x3))) (* (+ 1.0 (* (- 1.0) x1)) x2)))
(declare-const x4 Real)
(declare-const x5 Real)
(assert (and (< 0.0 x0) (< x0 1.0)))
(assert (and (< 0.0 x1) (< x1 1.0)))
(assert (and (not (< x2 0.0)) (not (< 1.0 x2))))
(assert (and (not (< x3 0.0)) (not (< 1.0 x3))))
(assert (not (= x0 x1)))
(assert (< 0.0 x2))
(assert (< 0.0 (+ 1.0 (* (- 1.0) x3))))
(assert (not (and (and (not (= t4 0.0)) (not (= t5 0.0))) (not (= x4 x5)))))
(assert (or (= t4 0.0) (= (* x4 t4) (* x0 (+ 1.0 (* (- 1.0) x3))))))
(assert (or (= t5 0.0) (= (* x5 t5) (* x1 (+ 1.0 (* (- 1.0) x3))))))
(check-sat)

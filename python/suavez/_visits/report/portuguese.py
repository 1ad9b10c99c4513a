"""The page in Portuguese, looked up by its English."""

PHRASES = {
    # The top of the page
    "{} were called {}": "{} foram chamados {}",
    "Arrivals: {}": "Chegadas: {}",
    "simulated": "simulação",
    "person came": "pessoa veio",
    "Queue report": "Relatório da fila",
    "A simulation: {}.": "Uma simulação: {}.",
    "No target was given, so this page takes a round wait that most stay under.": (
        "Nenhuma meta foi dada, então esta página usa um tempo arredondado de espera que a "
        "maioria não ultrapassa."
    ),
    "people came": "pessoas vieram",
    "in the mean day": "por dia, em média",
    "median wait": "espera mediana",
    "or less for nine in ten called": "ou menos para 90% dos atendidos",
    "mean visit": "atendimento médio",
    "gave up": "desistiram",
    "not served": "sem atendimento",
    "Trend": "Tendência",
    "Who": "Quem",
    "When": "Quando",
    "Why": "Por quê",
    "Closed": "Fechado",
    "Change": "Mudança",
    "Plan": "Plano",
    "Caution": "Atenção",
    # Figures
    "{} to {}": "{} a {}",
    "1 point": "1 ponto percentual",
    "{} points": "{} pontos percentuais",
    "within their group's target": "dentro da meta do seu grupo",
    "at once": "sem espera",
    "within {:.3g} seconds": "em até {:.3g} segundos",
    "within 1 minute": "em até 1 minuto",
    "within {:,.12g} minutes": "em até {:,.12g} minutos",
    "sooner or later": "mais cedo ou mais tarde",
    # How we are doing
    "How are we doing?": "Como estamos?",
    "People who came, by {}": "Pessoas que vieram, por {}",
    "Called in time, and people who came, by {}": "Chamados no prazo e pessoas que vieram, por {}",
    "{} were called in time until {}, and {} from {} on.": (
        "{} foram chamados no prazo até {}, e {} a partir de {}."
    ),
    "The worst {} was {}, and the best {}": "Pior {}: {}; melhor: {}",
    "that of {}": "a de {}",
    "Meanwhile, {}.": "Nesse intervalo, {}.",
    "the arrivals went from {} an hour to {}": "as chegadas passaram de {} por hora para {}",
    "the mean visit went from {} to {}": "o atendimento médio passou de {} para {}",
    "the desks open went from {} to {}": "os guichês abertos passaram de {} para {}",
    ", among those with {} people or more": ", contando só períodos com {} pessoas ou mais",
    "The group “{}” fares worst, with {} called in time.": (
        "O grupo “{}” é o mais prejudicado, com {} chamados no prazo."
    ),
    "People": "Pessoas",
    "In time": "No prazo",
    "In time (%)": "No prazo (%)",
    "Group": "Grupo",
    "Target": "Meta",
    "Median wait": "Espera mediana",
    "Nine in ten wait at most": "Nove em dez esperam até",
    "Gave up": "Desistiram",
    # When it is worst
    "When is it worst, and why?": "Quando é pior, e por quê?",
    "When do people come?": "Quando as pessoas vêm?",
    "People who come in the mean hour, by weekday": (
        "Pessoas que chegam na hora média, por dia da semana"
    ),
    "The busiest hour is {}, with {} people in the mean day.": (
        "O horário de maior movimento é {}, com {} pessoas por dia, em média."
    ),
    "Called in time (%), by weekday and hour of arrival": (
        "Chamados no prazo (%), por dia da semana e hora de chegada"
    ),
    "; grey hours have hardly any service": "; em cinza, horas quase sem atendimento",
    "{} in time": "{} no prazo",
    "every day": "todos os dias",
    "No hours stand out as worse than the rest.": (
        "Nenhum horário se destaca como pior que os outros."
    ),
    "The worst hours are {}, {}: {} are called in time, against {} in other hours.": (
        "Pior horário: {}, {}, quando {} são chamados no prazo, contra {} nos outros horários."
    ),
    "While closed": "Fora do expediente",
    "All hours": "Todos os horários",
    "These hours vary so much by date that it may be chance.": (
        "Esse horário varia tanto de um dia para outro que isso pode ser acaso."
    ),
    (
        "No hours are bad week after week. The worst spell was on {}, {}: {} were called in "
        "time, against {} in other hours."
    ): (
        "Nenhum horário é ruim toda semana. O pior momento foi em {}, {}: {} foram chamados no "
        "prazo, contra {} nos outros horários."
    ),
    (
        "In all, {} people came in the hours that have hardly any service, and {} of them were "
        "called in time."
    ): (
        "Ao todo, {} pessoas chegaram em horários quase sem atendimento, e {} delas foram "
        "chamadas no prazo."
    ),
    "before, {}": "antes, {}",
    "Other hours": "Outros horários",
    "Arrivals an hour": "Chegadas por hora",
    "Called an hour": "Chamados por hora",
    "Waiting": "Na fila",
    "Mean visit": "Duração média",
    "Desks open": "Guichês abertos",
    "Work for the desks": "Carga dos guichês",
    (
        "Work for the desks is arrivals times the mean visit, as a share of the time that desks "
        "are open. Queues grow well before it reaches 100%."
    ): (
        "A carga é o número de chegadas vezes a duração média, em proporção ao tempo em que os "
        "guichês ficam abertos. A fila cresce bem antes de ela chegar a 100%."
    ),
    "The mean day": "O dia médio",
    "with {} shaded": "com {} em destaque",
    # Why
    "Hardly anyone is called at {} ({} an hour), while {} people come an hour.": (
        "Quase ninguém é chamado no horário de {} ({} por hora), enquanto chegam {} pessoas por "
        "hora."
    ),
    "The desks cannot keep up: the work would fill {} of their time.": (
        "Os guichês não dão conta: o trabalho ocuparia {} do tempo deles."
    ),
    (
        "The queue builds up just before, when more people come ({} an hour, against {} in other "
        "hours)."
    ): (
        "A fila se forma logo antes, quando chegam mais pessoas ({} por hora, contra {} nos outros "
        "horários)."
    ),
    "The desks fall from {} just before to {}.": "Os guichês caem de {}, logo antes, para {}.",
    "Though people are waiting, fewer are called than just before ({} an hour, against {}).": (
        "Mesmo com fila, menos pessoas são chamadas que logo antes ({} por hora, contra {})."
    ),
    "Compared with other hours, {}.": "Em comparação com os outros horários, {}.",
    "more people come ({} an hour, against {})": "chegam mais pessoas ({} por hora, contra {})",
    "visits last longer ({}, against {})": "os atendimentos duram mais ({}, contra {})",
    "fewer desks are open ({}, against {})": "há menos guichês abertos ({}, contra {})",
    "The work that comes in would fill {} of the desks' time, against {} in other hours.": (
        "O trabalho que chega ocuparia {} do tempo dos guichês, contra {} nos outros horários."
    ),
    "A queue is left from just before, when {} are waiting (against {} in other hours).": (
        "A fila vem de logo antes, quando há {} pessoas esperando (contra {} nos outros horários)."
    ),
    "The log's arrivals, desks and queue do not show why.": (
        "As chegadas, os guichês e a fila do registro não mostram o motivo."
    ),
    # What to change
    "What would a desk more or fewer do?": "O que mudaria com um guichê a mais ou a menos?",
    "the desks as they were": "os guichês como estavam",
    "one desk more all day": "um guichê a mais o dia todo",
    "one desk fewer": "um guichê a menos",
    "the plan below": "o plano abaixo",
    "one desk more at {} ({})": "um guichê a mais no horário de {} ({})",
    "keeping {} open at {}": "manter {} atendendo no horário de {}",
    "{} would hardly change the share in time.": "{} quase não mudaria a proporção no prazo.",
    "a plan for {}": "um plano para {}",
    "Desk-hours a day": "Horas de guichê por dia",
    "The simulation goes from {} to {}.": "A simulação vai de {} a {}.",
    "Calls with no end count as served, though they may be no-shows: {}.": (
        "Chamadas sem fim contam como atendidas, embora possam ser ausências: {}."
    ),
    "Gain, in points": "Ganho, em pontos",
    "{} would add about {} to the share in time ({} desk-hours a day, against {} now).": (
        "{} aumentaria em cerca de {} a proporção no prazo ({} horas de guichê por dia, contra "
        "{} hoje)."
    ),
    "{} would take about {} off the share in time ({} desk-hours a day, against {} now).": (
        "{} reduziria em cerca de {} a proporção no prazo ({} horas de guichê por dia, contra {}"
        " hoje)."
    ),
    "All of these are simulated. A gain has its 95% range in brackets.": (
        "Todos são simulados. Entre parênteses, o intervalo de 95% do ganho."
    ),
    "Where only one desk is open, it stays.": "Onde só há um guichê aberto, ele é mantido.",
    "* The log has no day with such a load, so this is less sure.": (
        "* O registro não tem nenhum dia com essa carga, então o resultado é menos certo."
    ),
    "A plan for the week": "Um plano para a semana",
    "With today's opening hours, no number of desks calls {} in time in the simulation.": (
        "Com o expediente atual, nenhum número de guichês chama {} no prazo na simulação."
    ),
    "Calling about {} in time on each day of the week takes {} desk-hours a day, against {} now.": (
        "Chamar cerca de {} no prazo em cada dia da semana exige {} horas de guichê por dia, "
        "contra {} hoje."
    ),
    "With these opening hours, no number of desks reaches {}.": (
        "Com este expediente, nenhum número de guichês chega a {}."
    ),
    "It is for weeks like those of this log, with no margin for busier ones.": (
        "O plano vale para semanas como as deste registro, sem folga para semanas mais cheias."
    ),
    "A shift lasts four to eight hours, unless a closure or the day's end cuts it.": (
        "Um turno dura de quatro a oito horas, salvo se uma pausa no expediente ou o fim do dia "
        "o encurtar."
    ),
    "That saves desks, but fewer would be in time than now.": (
        "Isso poupa guichês, mas menos pessoas seriam chamadas no prazo que hoje."
    ),
    "Reaching {} would take {}.": "Chegar a {} exigiria {}.",
    "Each group gets that share too.": "Cada grupo também atinge essa proporção.",
    "It needs desks open at times when none is now.": (
        "O plano abre guichês em horários que hoje não têm nenhum."
    ),
    "Desks and their shifts": "Guichês e seus turnos",
    "Desk-hours": "Horas de guichê",
    "Now": "Hoje",
    # How far to trust it
    "How far to trust this page": "Até onde confiar nesta página",
    "What happened is counted from the log itself.": (
        "O que aconteceu é contado no próprio registro."
    ),
    "This log is made by a simulation, and is not what happened.": (
        "Este registro vem de uma simulação, e não mostra o que de fato aconteceu."
    ),
    "Whoever was never called counts as not in time, and is not in the median wait.": (
        "Quem nunca foi chamado conta como fora do prazo, e não entra na espera mediana."
    ),
    "The log does not say when people gave up, so the queue leaves them out.": (
        "O registro não diz quando as pessoas desistiram, então elas não entram no tamanho da fila."
    ),
    "The desks open are those that the log shows at work.": (
        "Os guichês abertos são os que o registro mostra em atividade."
    ),
    (
        "The log names no desks, so they are counted from the visits that overlap: one desk is "
        "room for one visit, and an idle one may go unseen."
    ): (
        "O registro não identifica os guichês, então eles são contados pelos atendimentos "
        "simultâneos: cada um vale um guichê, e um guichê ocioso pode passar despercebido."
    ),
    (
        "The changes and the plan come from a simulation that was fitted to this log. Tried on "
        "days that it had not seen, it calls {} {}, where the log has {}."
    ): (
        "As mudanças e o plano vêm de uma simulação calibrada com este registro. Testada em dias"
        " que não tinha visto, ela chama {} {}, onde o registro tem {}."
    ),
    "Trust its figures to about {}.": "Seus números podem errar em cerca de {}.",
    "Many gave up, so it leans on how long they would have stayed.": (
        "Muitos desistiram, então ela depende de quanto tempo eles teriam esperado."
    ),
    "This page gives no advice on desks: {}.": (
        "Não é possível fazer recomendações sobre os guichês: {}."
    ),
    "that needs a recorded log": "isso exige um registro real",
    "the log does not say when people were called": (
        "o registro não diz quando as pessoas foram chamadas"
    ),
    "the log does not say how long the visits last": (
        "o registro não diz quanto duram os atendimentos"
    ),
    "the log has too few days or waits to test a simulation on": (
        "o registro tem poucos dias ou poucas esperas para testar uma simulação"
    ),
    "the log has only some of the people whom its desks served": (
        "o registro tem só parte das pessoas que seus guichês atenderam"
    ),
    "the log does not show that people wait for a desk to come free": (
        "o registro não mostra que as pessoas esperam por um guichê livre"
    ),
    "a simulation of the desks does not match the log's waits well enough": (
        "uma simulação dos guichês não reproduz bem as esperas do registro"
    ),
    "An analyst finds the remedy in log.calibrate().fit.": (
        "Para o analista: log.calibrate().fit diz o que fazer."
    ),
    "Rows left out": "Linhas deixadas de fora",
    "No row was left out as bad or doubtful.": (
        "Nenhuma linha foi deixada de fora por erro ou dúvida."
    ),
    "Rows that are wrong or doubtful, and count in no figure: {} of {} ({}).": (
        "Linhas erradas ou duvidosas, que não entram em nenhum número: {} de {} ({})."
    ),
    "Reason": "Motivo",
    "Rows": "Linhas",
}

REASONS = {
    "(`.*`) cannot be read": r"\1 está ilegível",
    "the arrival is missing": "falta a chegada",
    "the date is missing": "falta a data",
    "the call is before the arrival": "a chamada é anterior à chegada",
    "the end is before the call or arrival": "o fim é anterior à chamada ou à chegada",
    "the service is negative": "a duração é negativa",
    "the service lasts more than a year": "o atendimento dura mais de um ano",
    "the visit is outside the calendar": "a visita está fora do calendário",
    "the birth date does not fit the visit": "a data de nascimento não combina com a visita",
    "the policy has no group": "a política não tem grupo para a pessoa",
    "the policy has no group without an age": "a política não tem grupo para quem não tem idade",
    "the arrival is not on its `date`": "a chegada não é no dia de `date`",
    "the arrival is far from the rest": "a chegada está muito longe das outras",
    "the visit is there twice": "a visita aparece duas vezes",
    "the appointment is far from the visit": "o agendamento está muito longe da visita",
    "the call would be on the next day": "a chamada seria no dia seguinte",
    "the end would be on the next day": "o fim seria no dia seguinte",
    "the wait is far longer than the rest": "a espera é muito maior que as outras",
    "the service is far longer than the rest": "o atendimento é muito mais longo que os outros",
    "the arrival is at (.*)": r"a chegada é às \1",
    "the call is at (.*)": r"a chamada é às \1",
    "the end is at (.*)": r"o fim é às \1",
    "the appointment is at (.*)": r"o agendamento é às \1",
    "the birth date is (.*)": r"a data de nascimento é \1",
    "`service` and the times disagree": "`service` não combina com os horários",
    "the visit was closed with others": "a visita foi encerrada junto com outras",
    "the desk went on calling": "o guichê continuou chamando durante o atendimento",
}
"""Why rows were dropped, as regular expressions. Any other reason stays in English."""
